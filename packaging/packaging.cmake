# The documents of an installation, and CPack's two packages of the whole.

install(FILES README.md LICENSE DESTINATION share/doc/gpulab)
install(DIRECTORY docs DESTINATION share/doc/gpulab)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The gpulab authors")
set(CPACK_PACKAGE_DESCRIPTION "Students check their CUDA, OpenCL or OpenMP code, with or without a GPU.
Instructors grade a class with one command.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION education)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# It compiles and inspects programs as it runs.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++, binutils, make, patch, bubblewrap, tzdata, curl, libjs-codemirror, libjs-katex")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-opencl-dev, pocl-opencl-icd, oclgrind, libomp-19-dev | libomp-dev, sqlite3")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, libopenmpi-dev, openmpi-bin, slurm-client")
include(CPack)
