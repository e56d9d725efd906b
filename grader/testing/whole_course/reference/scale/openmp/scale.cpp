#include <cstdio>
#include <cstdlib>

int main(int /*argc*/, char** argv) {
  std::FILE* in = std::fopen(argv[1], "r");
  std::size_t n = 0;
  if (in == nullptr || std::fscanf(in, "%zu", &n) != 1) return 2;
  auto* values = static_cast<float*>(std::malloc(n * sizeof(float)));
  if (values == nullptr) {
    std::perror("allocating");
    return 1;
  }
  for (std::size_t i = 0; i < n && std::fscanf(in, "%f", &values[i]) == 1;) ++i;
  std::FILE* out = std::fopen(argv[2], "w");
  for (std::size_t i = 0; i < n; ++i) std::fprintf(out, "%g\n", values[i] * std::atof(argv[3]));
  std::fclose(out);
  std::free(values);
  return 0;
}
