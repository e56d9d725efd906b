// Reads the files that a Jupyter or Colab notebook writes with %%writefile.
#pragma once

#include <stdexcept>

#include "support/files.hpp"

namespace gpulab::submission {

constexpr std::size_t most_notebook_bytes = 16U << 20U;

bool is_notebook(const fs::path& file);

struct NotebookFiles {
  FileSet files;  // As they are after the cells have run from top to bottom.
  // Some code is in a cell that writes no file, or was written over by a later cell.
  bool has_other_code = false;
};

// Nothing if the text is no notebook.
std::optional<NotebookFiles> read_notebook(std::string_view text);

}  // namespace gpulab::submission
