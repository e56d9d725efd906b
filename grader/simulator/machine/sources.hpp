// The source lines of all device code, and which of them are the student's.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "protocol/defect.hpp"
#include "simulator/machine/code.hpp"

namespace gpulab::machine {

class Sources {
 public:
  // A line whose code was inlined at `caller`. Equal chains of lines get equal positions.
  Place place(std::string_view file, U32 line, const Place& caller);

  [[nodiscard]] const protocol::Line& own_line(U32 index) const { return own_lines_.at(index); }
  // Appends the student's own lines at a position, innermost first.
  void add_own_lines(U32 position, std::vector<protocol::Line>& lines) const;

 private:
  struct Position {
    U32 caller = 0;
    U32 own_line = 0;
  };

  std::map<std::tuple<std::string_view, U32, U32>, Place> places_;
  std::vector<Position> positions_{1};
  std::map<protocol::Line, U32> own_indices_;
  std::vector<protocol::Line> own_lines_{1};
};

}  // namespace gpulab::machine
