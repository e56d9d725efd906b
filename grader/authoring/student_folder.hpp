// What `gpulab start` and the server do to a lab's starter files before a student gets them.
#pragma once

#include <set>

#include "course/course.hpp"

namespace gpulab::authoring {

// Its three lines are a server's address, the student's token for that server, and the lab's id.
constexpr const char* token_file = ".gpulab-server";

// `secret` has paths in the course, as secret_files() gives them.
void remove_secret_data(const course::Assignment& assignment, const std::set<std::string>& secret,
                        FileSet& folder);

// Adds `make remote-check` and `make remote-submit`, and their scripts. It adds no token.
void add_remote_commands(const Installation& installation, const course::Assignment& assignment,
                         const std::string& url, FileSet& folder);

// A notebook for Colab or Jupyter that shows the hand-out, writes the folder's files, and runs
// them. It never holds a token, since notebooks get shared.
std::string to_notebook(const course::Assignment& assignment, const FileSet& folder);

}  // namespace gpulab::authoring
