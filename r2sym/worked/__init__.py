"""Problems to checked steps: solving, drawing variants and marking."""
