"""The maths in Markdown, LaTeX and notebooks, read as claims."""
