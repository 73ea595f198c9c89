"""Pages as text, JSON, hOCR, PDFs and pictures."""
