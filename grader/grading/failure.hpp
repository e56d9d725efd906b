// Puts a failed attempt into a student's words.
#pragma once

#include "grading/exam.hpp"

namespace gpulab::grading {

std::string code_of(const execution::CaseRun& failed);

// A sentence less its first words: "the program crashed with a segmentation fault."
std::string what_happened(const execution::CaseRun& failed, const course::Limits& limits);

// The finding for an attempt on a public seed, less its replay command. `where` opens the message.
Finding describe_failure(const Exam& exam, const execution::CaseRun& failed, Stage stage,
                         const std::string& where);

// The same for any program, less its stage and output too.
Finding describe_failure(const execution::HostContext& host, const execution::Program& program,
                         const execution::CaseRun& failed, const course::Limits& limits,
                         const std::string& where);

// "cudaMemcpy at solution.cu:12 failed with cudaErrorInvalidValue"
std::string failed_call_in_words(const protocol::Event& error, const Lines& lines);

// For a case on which the simulator has given up. It is told from the public input.
Finding describe_unsupported(const Exam& exam, const course::Case& test_case);

// For a case on which the simulator's budget ran out before a slow kernel could be told from an
// endless one.
Finding describe_slow_run(const Exam& exam, const course::Case& test_case);

// The finding for a failure on secret input that public input does not bring back. It gives away
// only the shape and the code.
Finding describe_secret_failure(const execution::CaseRun& failed, Stage stage,
                                const course::Case& test_case);

// Has the plug-in say more about a wrong answer on the public seed. Returns its name for the cause.
std::string add_diagnosis(const Exam& exam, const course::Case& test_case, Finding& finding);

}  // namespace gpulab::grading
