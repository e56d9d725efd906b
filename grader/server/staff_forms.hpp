// What the staff's pages share: how a form names an edit, and how the audit log is shown.
//
// A form has the field `sheet`, a field `cell:HEADING` for each cell that it sets, and the row that
// it changes in `was`, as JSON. With the field `remove`, it removes that row.
#pragma once

#include "server/shown_names.hpp"

namespace gpulab::server {

// Throws HttpError if the form is damaged, or a cell is too long.
classroom::RowEdit edit_in(const Request& request);
std::string as_form_value(const classroom::Record& row);
// A field's text, with plain line ends and no control characters. Throws HttpError if it is long.
std::string typed_text(const std::string& field);
// The form's field `file`. Throws HttpError if it has none.
const FormPart& uploaded_file(const Request& request);

// Markers decide about one student's work, and keep the rubric. The rest is policy.
bool may_make(const Account& account, const classroom::RowEdit& edit);
void require_right_to(const Account& account, const classroom::RowEdit& edit);

// What an edit does to its row, cell by cell.
std::string described(const classroom::RowEdit& edit);
// The fragment that shows these lines of the log, the newest first.
std::string log_table(const Visit& visit, const classroom::AuditLog& log,
                      const std::vector<std::size_t>& indexes);

LiveClass live_class_of(const Visit& visit);
// A message about the term's files, with their paths from the term's folder on.
std::string within_term(const Visit& visit, const std::string& message);

}  // namespace gpulab::server
