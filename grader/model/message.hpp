// Something to tell a reader, held as a key and some facts. It has no words of its own.
//
// The words for each key are in the files of report/messages/, and report::words() fills the facts
// into them. A fact is a text, a number or another message.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gpulab::model {

struct Fact;

struct Message {
  Message();
  // Text that is already in words: a name, a lab's own explanation, or a part of a stored result.
  Message(std::string finished_text);
  Message(const char* finished_text);
  // A fact that is false is left out.
  Message(bool flag);
  template <typename Number>
    requires std::is_arithmetic_v<Number>
  Message(Number value);

  bool operator==(const Message&) const;
  [[nodiscard]] bool empty() const { return key.empty() && text.empty() && !number; }
  // Adds a fact, or replaces it. An empty value removes it.
  void set(const std::string& name, Message value);

  std::string key;
  std::vector<Fact> facts;
  std::string text;
  std::optional<double> number;
};

struct Fact {
  std::string name;
  Message value;

  bool operator==(const Fact&) const = default;
};

// These can be defined only now that Fact is complete.

inline Message::Message(std::string finished_text) : text(std::move(finished_text)) {}
inline Message::Message(const char* finished_text) : text(finished_text) {}
inline Message::Message(bool flag) : text(flag ? "yes" : "") {}
template <typename Number>
  requires std::is_arithmetic_v<Number>
Message::Message(Number value) : number(static_cast<double>(value)) {}

// say("leak", {{"size", 4096}}). Empty facts are left out.
Message say(std::string key, std::vector<Fact> facts = {});

}  // namespace gpulab::model
