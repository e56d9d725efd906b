// For clangd only. Clang includes this header, which CUDA 13 no longer has.
