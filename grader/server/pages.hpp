// Renders the templates of web/, and serves the scripts and styles that they load.
#pragma once

#include "server/database.hpp"
#include "server/http.hpp"

namespace gpulab::server {

class Pages {
 public:
  explicit Pages(const fs::path& folder);

  // Every value is escaped, unless the template says otherwise.
  [[nodiscard]] std::string render(const std::string& name, const Json& values) const;
  // Throws HttpError if there is no such file.
  [[nodiscard]] Response asset(const std::string& name) const;

 private:
  FileSet files_;
};

// By the name's extension.
std::string content_type_of(const fs::path& file);

// A hand-out as HTML. Its maths is left in <x-equation> elements, for KaTeX.
std::string markdown_to_html(std::string_view markdown);

}  // namespace gpulab::server
