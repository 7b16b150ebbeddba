"""Page templates (pages, derivations, cards, quiz) and one file of macros for each format."""
