// gpulab's stand-in for libwb, so that assignments written for that library build unchanged. It is
// one header, with nothing to link.
//
//   program -i INPUT[,INPUT...] [-o OUTPUT] [-e EXPECTED] -t TYPE
//
// wbSolution() writes the answer to OUTPUT, which gpulab compares outside the program. With -e it
// also says whether the answer matches that file. TYPE is vector, matrix, integral_vector,
// histogram, text or image. Messages and times go to stderr.
#pragma once

#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

using std::string;
using std::stringstream;
using std::vector;

using wbBool = bool;
using wbReal_t = float;
#define wbTrue true
#define wbFalse false
#define wbImage_channels 3

struct wbArg_t {
  vector<string> inputs;
  string output;
  string expected;
  string type;
};

struct st_wbImage_t {
  int width;
  int height;
  int channels;
  int pitch;
  float* data;  // From 0 to 1, with each pixel's channels together.
};
using wbImage_t = st_wbImage_t*;

namespace wb_detail {

[[noreturn]] inline void fail(const string& why) {
  std::cerr << "wb.h: " << why << '\n';
  exit(1);
}

template <typename... Parts>
string joined(const Parts&... parts) {
  stringstream text;
  const int in_order[] = {0, (text << parts, 0)...};
  (void)in_order;
  return text.str();
}

// The program frees what it is given with free().
template <typename T>
T* allocate(size_t count) {
  void* memory = calloc(count + 1, sizeof(T));
  if (memory == nullptr) fail("there is not enough memory");
  return static_cast<T*>(memory);
}

inline bool ends_with(const string& name, const string& end) {
  return name.size() >= end.size() && name.compare(name.size() - end.size(), end.size(), end) == 0;
}

inline string content_of(const char* path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail(joined("cannot read ", path));
  stringstream content;
  content << file.rdbuf();
  return content.str();
}

inline vector<double> numbers_on(string line) {
  std::replace(line.begin(), line.end(), ',', ' ');
  vector<double> numbers;
  char* end = nullptr;
  for (const char* next = line.c_str();; next = end) {
    const double number = strtod(next, &end);
    if (end == next) return numbers;
    numbers.push_back(number);
  }
}

inline bool has_size_line(const string& path) {
  return !ends_with(path, ".csv") && !ends_with(path, ".tsv");
}

// The first line of a .raw or .dat file has the number of rows, and perhaps that of columns.
inline vector<double> read_table(const char* path, int& rows, int& columns) {
  string content = content_of(path);
  if (content.compare(0, 3, "\xEF\xBB\xBF") == 0) content.erase(0, 3);
  stringstream lines(content);
  vector<double> size;
  vector<double> values;
  rows = 0;
  columns = 0;
  for (string line; std::getline(lines, line);) {
    const vector<double> numbers = numbers_on(line);
    if (numbers.empty()) continue;
    if (size.empty() && has_size_line(path)) {
      size = numbers;
      continue;
    }
    values.insert(values.end(), numbers.begin(), numbers.end());
    ++rows;
    columns = static_cast<int>(numbers.size());
  }
  if (!size.empty()) {
    rows = static_cast<int>(size[0]);
    columns = size.size() > 1 ? static_cast<int>(size[1]) : 1;
  }
  if (values.size() < static_cast<size_t>(rows) * columns)
    fail(joined(path, " has too few numbers"));
  values.resize(static_cast<size_t>(rows) * columns);
  return values;
}

template <typename To, typename From>
To* copy_of(const From& values) {
  To* copy = allocate<To>(values.size());
  for (size_t i = 0; i < values.size(); ++i) copy[i] = static_cast<To>(values[i]);
  return copy;
}

inline void write(const char* path, const string& content) {
  if (!(std::ofstream(path, std::ios::binary) << content << std::flush))
    fail(joined("cannot write ", path));
}

template <typename T>
void write_table(const char* path, const T* values, int rows, int columns, bool is_matrix) {
  stringstream text;
  text.precision(9);
  if (has_size_line(path)) text << rows << (is_matrix ? joined(" ", columns) : "") << '\n';
  const char separator = ends_with(path, ".csv") ? ',' : ends_with(path, ".tsv") ? '\t' : ' ';
  for (size_t i = 0; i < static_cast<size_t>(rows) * columns; ++i)
    text << +values[i] << ((i + 1) % columns == 0 ? '\n' : separator);
  write(path, text.str());
}

// A header's numbers may have comments between them.
inline int header_number(stringstream& header) {
  for (string comment; (header >> std::ws).peek() == '#';) std::getline(header, comment);
  int number = 0;
  header >> number;
  return number;
}

template <typename T, typename Expected>
bool report(const T* values, size_t count, const Expected* expected, size_t expected_count,
            double allowed) {
  for (size_t i = 0; i < count && count == expected_count; ++i) {
    const double wanted = expected[i];
    if (fabs(values[i] - wanted) <= allowed * std::max(1.0, fabs(wanted))) continue;
    std::cout << "The solution is NOT correct: element " << i << " is " << +values[i] << ", not "
              << wanted << '\n';
    return false;
  }
  std::cout << (count == expected_count ? "The solution is correct\n"
                                        : "The solution is NOT correct: its size is wrong\n");
  return count == expected_count;
}

template <typename T>
bool hand_in(const wbArg_t& arguments, const T* values, int rows, int columns, double allowed) {
  if (!arguments.output.empty())
    write_table(arguments.output.c_str(), values, rows, columns,
                arguments.type == "matrix" || columns != 1);
  if (arguments.expected.empty()) return true;
  int its_rows = 0;
  int its_columns = 0;
  const vector<double> expected = read_table(arguments.expected.c_str(), its_rows, its_columns);
  return report(values, static_cast<size_t>(rows) * columns, expected.data(), expected.size(),
                allowed);
}

struct Timer {
  string kind;
  std::chrono::steady_clock::time_point start;
};

inline vector<Timer>& running_timers() {
  static vector<Timer> timers;
  return timers;
}

inline void start_timer(const char* kind) {
  running_timers().push_back({kind, std::chrono::steady_clock::now()});
}

inline void stop_timer(const char* kind, const string& message) {
  vector<Timer>& timers = running_timers();
  for (size_t i = timers.size(); i-- > 0;) {
    if (timers[i].kind != kind) continue;
    const std::chrono::duration<double, std::milli> taken =
        std::chrono::steady_clock::now() - timers[i].start;
    std::cerr << kind << ": " << message << ": " << taken.count() << " ms\n";
    timers.erase(timers.begin() + i);
    return;
  }
}

}  // namespace wb_detail

#define wbLog(level, ...) (void)(std::cerr << #level ": " << wb_detail::joined(__VA_ARGS__) << '\n')
#define wbTime_start(kind, ...) wb_detail::start_timer(#kind)
#define wbTime_stop(kind, ...) wb_detail::stop_timer(#kind, wb_detail::joined(__VA_ARGS__))
// CUDA 13 has removed this name, which many of those assignments use.
#define cudaThreadSynchronize cudaDeviceSynchronize
#define wbAssert(condition) assert(condition)
#define wbExit() exit(1)
#define wbNewArray(type, count) wb_detail::allocate<type>(count)
#define wbMalloc(size) static_cast<void*>(wb_detail::allocate<char>(size))
#define wbFree(memory) free(memory)
#define wbDelete(memory) free(memory)

#define wbImage_getWidth(image) ((image)->width)
#define wbImage_getHeight(image) ((image)->height)
#define wbImage_getChannels(image) ((image)->channels)
#define wbImage_getPitch(image) ((image)->pitch)
#define wbImage_getData(image) ((image)->data)
#define wbImage_setData(image, values) ((image)->data = (values))

inline wbArg_t wbArg_read(int argc, char** argv) {
  wbArg_t arguments;
  for (int i = 1; i + 1 < argc; i += 2) {
    const string option = argv[i];
    stringstream inputs(option == "-i" ? argv[i + 1] : "");
    for (string input; std::getline(inputs, input, ',');) arguments.inputs.push_back(input);
    if (option == "-o") arguments.output = argv[i + 1];
    if (option == "-e") arguments.expected = argv[i + 1];
    if (option == "-t") arguments.type = argv[i + 1];
  }
  return arguments;
}

inline void wbArg_delete(const wbArg_t&) {}
inline int wbArg_getInputCount(const wbArg_t& arguments) {
  return static_cast<int>(arguments.inputs.size());
}

inline char* wbArg_getInputFile(wbArg_t& arguments, int index) {
  if (index >= wbArg_getInputCount(arguments)) wb_detail::fail("-i names too few input files");
  return &arguments.inputs[index][0];
}

inline char* wbArg_getOutputFile(wbArg_t& arguments) {
  return arguments.output.empty() ? nullptr : &arguments.output[0];
}

inline wbImage_t wbImage_new(int width, int height, int channels, float* data) {
  return new st_wbImage_t{width, height, channels, width * channels, data};
}

inline wbImage_t wbImage_new(int width, int height, int channels = wbImage_channels) {
  return wbImage_new(width, height, channels,
                     wb_detail::allocate<float>(static_cast<size_t>(width) * height * channels));
}

inline void wbImage_delete(wbImage_t image) {
  if (image != nullptr) free(image->data);
  delete image;
}

// `type` is "Real" for floats, "Integer" for ints or "Text" for characters. A single row comes back
// as a single column.
inline void* wbImport(const char* path, int* rows, int* columns, const char* type = "Real") {
  int row_count = 1;
  int column_count = 0;
  void* data = nullptr;
  if (strcmp(type, "Text") == 0) {
    const string text = wb_detail::content_of(path);
    column_count = static_cast<int>(text.size());
    data = wb_detail::copy_of<char>(text);
  } else if (strcmp(type, "Real") == 0) {
    data = wb_detail::copy_of<float>(wb_detail::read_table(path, row_count, column_count));
  } else {
    data = wb_detail::copy_of<int>(wb_detail::read_table(path, row_count, column_count));
  }
  if (row_count == 1) std::swap(row_count, column_count);
  if (rows != nullptr) *rows = row_count;
  if (columns != nullptr) *columns = column_count;
  return data;
}

inline void* wbImport(const char* path, int* rows, const char* type = "Real") {
  return wbImport(path, rows, nullptr, type);
}

// A binary PPM or PGM image. One that starts with S6 gives its number of channels too.
inline wbImage_t wbImport(const char* path) {
  const string content = wb_detail::content_of(path);
  stringstream header(content);
  string kind;
  header >> kind;
  const int width = wb_detail::header_number(header);
  const int height = wb_detail::header_number(header);
  const int channels = kind == "S6" ? wb_detail::header_number(header) : kind == "P5" ? 1 : 3;
  const int brightest = wb_detail::header_number(header);
  const size_t start = static_cast<size_t>(header.tellg()) + 1;
  const size_t count = static_cast<size_t>(width) * height * channels;
  if ((kind != "P5" && kind != "P6" && kind != "S6") || brightest < 1 || brightest > 255 ||
      content.size() - start < count)
    wb_detail::fail(wb_detail::joined(path, " is not a binary PPM or PGM image"));
  wbImage_t image = wbImage_new(width, height, channels);
  for (size_t i = 0; i < count; ++i)
    image->data[i] = static_cast<unsigned char>(content[start + i]) * (1.0F / brightest);
  return image;
}

inline wbImage_t wbPPM_import(const char* path) { return wbImport(path); }
inline int wbImport_flag(const char* path) { return atoi(wb_detail::content_of(path).c_str()); }

inline void wbExport(const char* path, wbImage_t image) {
  string content = wb_detail::joined(image->channels == 1 ? "P5\n" : "P6\n", image->width, " ",
                                     image->height, "\n255\n");
  for (size_t i = 0; i < static_cast<size_t>(image->width) * image->height * image->channels; ++i)
    content += static_cast<char>(lround(255 * std::min(std::max(0.0F, image->data[i]), 1.0F)));
  wb_detail::write(path, content);
}

template <typename T>
void wbExport(const char* path, const T* values, int rows, int columns = 1) {
  wb_detail::write_table(path, values, rows, columns, columns != 1);
}

inline wbBool wbSolution(const wbArg_t& arguments, wbImage_t image) {
  if (!arguments.output.empty()) wbExport(arguments.output.c_str(), image);
  if (arguments.expected.empty()) return true;
  wbImage_t expected = wbImport(arguments.expected.c_str());
  const bool is_right = wb_detail::report(
      image->data, static_cast<size_t>(image->pitch) * image->height, expected->data,
      static_cast<size_t>(expected->pitch) * expected->height, 2.0 / 255);
  wbImage_delete(expected);
  return is_right;
}

inline wbBool wbSolution(const wbArg_t& arguments, const void* values, int rows, int columns = 1) {
  const string& type = arguments.type;
  if (type == "vector" || type == "matrix")
    return wb_detail::hand_in(arguments, static_cast<const float*>(values), rows, columns, 0.02);
  if (type == "integral_vector")
    return wb_detail::hand_in(arguments, static_cast<const int*>(values), rows, columns, 0);
  if (type == "histogram")
    return wb_detail::hand_in(arguments, static_cast<const unsigned char*>(values), rows, columns,
                              0);
  if (type != "text")
    wb_detail::fail("-t must be vector, matrix, integral_vector, histogram, text or image");

  const string text(static_cast<const char*>(values), static_cast<size_t>(rows) * columns);
  if (!arguments.output.empty()) wb_detail::write(arguments.output.c_str(), text);
  if (arguments.expected.empty()) return true;
  const string expected = wb_detail::content_of(arguments.expected.c_str());
  return wb_detail::report(text.data(), text.size(), expected.data(), expected.size(), 0);
}
