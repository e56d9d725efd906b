#include "model/message.hpp"

namespace gpulab::model {

Message::Message() = default;

bool Message::operator==(const Message&) const = default;

void Message::set(const std::string& name, Message value) {
  std::erase_if(facts, [&](const Fact& fact) { return fact.name == name; });
  if (!value.empty()) facts.push_back({name, std::move(value)});
}

Message say(std::string key, std::vector<Fact> facts) {
  Message message;
  message.key = std::move(key);
  for (Fact& fact : facts) message.set(fact.name, std::move(fact.value));
  return message;
}

}  // namespace gpulab::model
