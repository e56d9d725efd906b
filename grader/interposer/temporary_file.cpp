// The C library's tmpfile() insists on /tmp, which container mode closes. This one heeds TMPDIR.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#pragma GCC visibility push(default)
extern "C" std::FILE* tmpfile() {
  const char* folder = std::getenv("TMPDIR");
  std::string name = std::string(folder != nullptr ? folder : P_tmpdir) + "/tmpfile-XXXXXX";
  const int file = ::mkstemp(name.data());
  if (file < 0) return nullptr;
  ::unlink(name.c_str());
  return ::fdopen(file, "w+b");
}

// What the call becomes under -D_FILE_OFFSET_BITS=64.
extern "C" std::FILE* tmpfile64() { return tmpfile(); }
#pragma GCC visibility pop
