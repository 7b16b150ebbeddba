"""Steps to pages: templates, figures and formats."""
