- id: r2sym
  name: r2sym verify
  description: Check claims files, and the maths in Markdown, LaTeX and notebooks.
  entry: r2sym verify
  language: python
  files: (?i)((^|/)claims[^/]*\.toml|\.(md|markdown|rmd|qmd|tex|ipynb))$
