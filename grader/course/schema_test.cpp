#include <fmt/format.h>
#include <tinyxml2.h>

#include "support/errors.hpp"
#include "testing/catch.hpp"
#include "testing/command_fixture.hpp"

namespace gpulab::course {
namespace {

using tinyxml2::XMLElement;
using NameSet = std::set<std::string>;

// The names in the schema's type for an element: of `kind` xs:attribute or xs:element.
NameSet declared(const XMLElement& parent, const std::string& kind) {
  NameSet names;
  for (const auto* child = parent.FirstChildElement(); child != nullptr;
       child = child->NextSiblingElement()) {
    if (child->Name() == kind) names.insert(child->Attribute("name"));
    names.merge(declared(*child, kind));
  }
  return names;
}

// The reader lists what it allows when it is given something else.
NameSet offered(const testing::CommandFixture& fixture, const std::string& lab,
                const std::string& text) {
  fixture.write("mine/assignments/" + lab + "/assignment.xml", text);
  try {
    (void)Course(fixture.path() / "mine", Installation::beside_this_program()).assignment(lab);
  } catch (const UsageError& error) {
    const std::string message = error.what();
    std::vector<std::string> names;
    if (const std::size_t list = message.find("these: "); list != std::string::npos) {
      names = split(message.substr(list + 7), ",. ");
    }
    std::erase_if(names, [](const std::string& name) { return contains(name, ":"); });
    return {names.begin(), names.end()};
  }
  return {"accepted"};
}

}  // namespace

TEST_CASE("The schema has just the names that the reader allows", "[course]") {
  const testing::CommandFixture fixture;
  fixture.must(
      "gpulab new a --course mine; gpulab new b --from pi --course mine; "
      "gpulab new c --from bitonic --course mine; gpulab new d --from trap --course mine; gpulab "
      "new e --from strips --course mine");
  fixture.write("data/0/output.txt", "1");
  fixture.write("solved/main.c", "int main(void) { return 0; }");
  fixture.write("unsolved/main.c", "int main(void) { return 1; }");
  fixture.must(
      "echo | tee solved/given.h > unsolved/given.h && gpulab new d2 --course mine --data data "
      "--solution solved --template unsolved");
  std::map<std::string, std::string> manifests;
  for (const std::string lab : {"a", "b", "c", "d", "d2", "e"}) {
    manifests[lab] = fixture.read("mine/assignments/" + lab + "/assignment.xml");
  }
  tinyxml2::XMLDocument schema;
  REQUIRE(schema.Parse(fixture.read("mine/assignments/assignment.xsd").c_str()) ==
          tinyxml2::XML_SUCCESS);
  for (const auto* type = schema.RootElement()->FirstChildElement("xs:complexType");
       type != nullptr; type = type->NextSiblingElement("xs:complexType")) {
    const std::string name = type->Attribute("name");
    CAPTURE(name);
    const std::string tag = "<" + name + (name == "correctness" ? ">" : " ");
    const auto user = std::ranges::find_if(
        manifests, [&](const auto& manifest) { return contains(manifest.second, tag); });
    REQUIRE(user != manifests.end());
    const auto offered_for = [&](const std::string& from, const std::string& to) {
      return offered(fixture, user->first, replace_all(user->second, from, to));
    };
    CHECK(offered_for(tag, fmt::format(R"(<{} wrong="1"{})", name, tag.back())) ==
          declared(*type, "xs:attribute"));
    if (const NameSet children = declared(*type, "xs:element"); !children.empty()) {
      CHECK(offered_for(fmt::format("</{}>", name), fmt::format("<wrong/></{}>", name)) ==
            children);
    }
  }
}

TEST_CASE("Every manifest is valid by the schema, and a misspelt one is not", "[course][slow]") {
  if (testing::skips_without("xmllint")) return;
  const testing::CommandFixture fixture;
  const std::string installation = shell_quote(Installation::beside_this_program().course());
  const std::string lint =
      fmt::format("xmllint --noout --schema {}/assignments/assignment.xsd ", installation);
  CHECK_NOTHROW(fixture.must(
      lint + fmt::format("{0}/assignments/*/assignment.xml {0}/scaffold/assignments/*/*.xml {1}",
                         installation, testing::manifest)));
  fixture.edit(testing::manifest, R"(secret="true")", R"(secret="yes")");
  CHECK(fixture.run(lint + testing::manifest).status != 0);
}

}  // namespace gpulab::course
