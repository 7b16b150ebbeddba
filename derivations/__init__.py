"""Content, no code: the catalogue of derivations and the lesson's worksheet."""
