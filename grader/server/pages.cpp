#include "server/pages.hpp"

#include <kainjow/mustache.hpp>
#include <md4c-html.h>

#include "report/html.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::server {
namespace {

namespace mustache = kainjow::mustache;

// A section is left out for null, false, an empty text and an empty list.
mustache::data as_data(const Json& json) {
  if (json.is_object()) {
    mustache::object fields;
    for (const auto& field : json.items()) fields.emplace(field.key(), as_data(field.value()));
    return fields;
  }
  if (json.is_array()) {
    mustache::list items;
    for (const Json& item : json) items.push_back(as_data(item));
    return items;
  }
  if (json.is_null() || json.is_boolean()) return {json == true};
  const std::string text = json.is_string() ? json.get<std::string>() : json.dump();
  return text.empty() ? mustache::data(false) : mustache::data(as_utf8(text));
}

void add_library(FileSet& files, const fs::path& folder, const std::string& prefix,
                 const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (!fs::exists(folder / name)) {
      throw GraderError((folder / name).string() +
                        " is missing. Install the packages libjs-codemirror and libjs-katex.");
    }
    if (fs::is_directory(folder / name)) {
      for (const fs::path& file : fs::directory_iterator(folder / name)) {
        if (file.extension() == ".woff2")
          files[fs::path(prefix) / name / file.filename()] = read_file(file);
      }
    } else {
      files[prefix + fs::path(name).filename().string()] = read_file(folder / name);
    }
  }
}

}  // namespace

Pages::Pages(const fs::path& folder) : files_(read_folder(folder)) {
  const fs::path libraries = GPULAB_JAVASCRIPT_DIR;
  files_["static/report.css"] = report::page_style();
  add_library(files_, libraries / "codemirror", "static/",
              {"lib/codemirror.js", "lib/codemirror.css", "mode/clike/clike.js",
               "addon/edit/matchbrackets.js"});
  add_library(files_, libraries / "katex", "static/", {"katex.min.js", "katex.min.css", "fonts"});
}

std::string Pages::render(const std::string& name, const Json& values) const {
  mustache::mustache page(files_.at(name + ".html"));
  std::string html = page.render(as_data(values));
  if (!page.is_valid()) throw std::logic_error(name + ".html: " + page.error_message());
  return html;
}

Response Pages::asset(const std::string& name) const {
  const auto found = files_.find("static/" + name);
  if (found == files_.end()) throw HttpError(404, "There is no such file.");
  return {200, content_type_of(name), found->second, {{"Cache-Control", "max-age=600"}}};
}

std::string content_type_of(const fs::path& file) {
  static const std::map<std::string, std::string> types{{".js", "text/javascript; charset=utf-8"},
                                                        {".css", "text/css; charset=utf-8"},
                                                        {".svg", "image/svg+xml"},
                                                        {".png", "image/png"},
                                                        {".jpg", "image/jpeg"},
                                                        {".jpeg", "image/jpeg"},
                                                        {".gif", "image/gif"},
                                                        {".pdf", "application/pdf"},
                                                        {".woff2", "font/woff2"}};
  const auto found = types.find(lower_case(file.extension()));
  return found != types.end() ? found->second : "text/plain; charset=utf-8";
}

std::string markdown_to_html(std::string_view markdown) {
  std::string html;
  const auto append = [](const MD_CHAR* text, MD_SIZE size, void* to) {
    static_cast<std::string*>(to)->append(text, size);
  };
  md_html(markdown.data(), static_cast<MD_SIZE>(markdown.size()), append, &html,
          MD_DIALECT_GITHUB | MD_FLAG_LATEXMATHSPANS, MD_HTML_FLAG_SKIP_UTF8_BOM);
  return html;
}

}  // namespace gpulab::server
