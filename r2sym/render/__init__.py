"""Working to pages: templates, figures, formats and the files that hold them."""
