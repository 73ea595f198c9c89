"""PDF pages, rendered by PDFium in processes of their own.

PDFium aborts when memory runs out, cannot be interrupted, and allows one thread in a process. `file`, `page`,
`contents` and `renderers` run in the caller's process. The others run in a renderer, and import no NumPy.
"""
