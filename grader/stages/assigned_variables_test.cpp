#include "stages/assigned_variables.hpp"

#include "testing/catch.hpp"

namespace gpulab::stages {

TEST_CASE("A racing write is named by its variable, and by what it does to it", "[safety]") {
  const auto [line, name, kind, operation] =
      GENERATE(table<std::string, std::string, std::string, std::string>(
          {{"total += mine;", "total", "update", "+"},
           {"if (hit) ++count;", "count", "update", "+"},
           {"product = product * x;", "product", "update", "*"},
           {"scratch = a[i] + 1;  // total += 1", "scratch", "assignment", ""},
           {"bins[key % 8]++;", "bins", "update", "+"},
           {"found.push_back(i);", "found", "container", ""},
           {"work(i);", "", "unknown", ""}}));
  const model::SourceLine place{"a.cpp", 2};
  const AssignedVariable variable =
      assigned_variable({{"a.cpp", "void f() {\n" + line + "\n}\n"}}, place, place, false);
  CAPTURE(line);
  CHECK(variable.name == name);
  CHECK(variable.kind == kind);
  CHECK(variable.operation == operation);
}

}  // namespace gpulab::stages
