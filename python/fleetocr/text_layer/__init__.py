"""A PDF page's own text wherever it is what a viewer shows, joined with OCR of the rest."""
