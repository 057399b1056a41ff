#include "tests/support/browser.h"

#include <unistd.h>

namespace fenceline::test {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Picture, title, texts, shapes, dashed, collisions, scale)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Page, title, text, elements, attributes, links, marked_lines,
                                   scrolls_sideways, pictures)

namespace {

// The page allows no script, so this one holds it in a frame. It leaves its answer in hexadecimal.
constexpr const char* kInspector = R"(<!DOCTYPE html><meta charset="utf-8"><script>
const all = (root, selector) => [...root.querySelectorAll(selector)];
const texts = (root, selector) => all(root, selector).map(one => one.textContent);
const overlap = (a, b) =>
    a.left + 1 < b.right && b.left + 1 < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
const holds = (a, b) =>
    a.left <= b.left && b.right <= a.right && a.top <= b.top && b.bottom <= a.bottom;
function measure(svg) {
  const frame = svg.getBoundingClientRect();
  const labels = all(svg, 'text').filter(one => one.textContent);
  const boxes = labels.map(one => one.getBoundingClientRect());
  const room = one => one.closest('.node')?.querySelector('rect').getBoundingClientRect() ?? frame;
  const collides = (one, i) =>
      !holds(room(one), boxes[i]) || boxes.some((box, j) => j != i && overlap(box, boxes[i]));
  const drawn = all(svg, '[class]').filter(one => !one.closest('.key'));
  const shapes = {};
  for (const name of drawn.flatMap(one => [...one.classList])) shapes[name] = (shapes[name] ?? 0) + 1;
  return {title: svg.ariaLabel, texts: texts(svg, 'text'), shapes,
          dashed: drawn.filter(one => getComputedStyle(one).strokeDasharray != 'none').length,
          collisions: labels.filter(collides).map(one => one.textContent),
          scale: frame.width / svg.viewBox.baseVal.width};
}
function inspect(page) {
  const answer = {
    title: page.title, text: page.body.innerText, marked_lines: texts(page, '.here'),
    elements: all(page, '*').map(one => one.localName),
    attributes: all(page, '*').flatMap(one => one.getAttributeNames()),
    links: all(page, '[href]').map(one => one.getAttribute('href')),
    scrolls_sideways: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    pictures: all(page, 'svg').map(measure)};
  const bytes = [...new TextEncoder().encode(JSON.stringify(answer))];
  document.title = bytes.map(byte => byte.toString(16).padStart(2, '0')).join('');
}
</script><iframe width="1280" height="900" src="inspected.html"
                 onload="inspect(this.contentDocument);"></iframe>)";

}  // namespace

Page open_page(const Workspace& workspace, const std::string& file) {
  // Alone in a folder, it can use no other file.
  const Workspace folder;
  folder.write("inspected.html", workspace.read(file));
  const char* const named = std::getenv("FENCELINE_CHROMIUM");
  Words command = split_words(
      "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
      "--disable-component-update --disable-sync --user-data-dir=profile "
      "--allow-file-access-from-files --dump-dom");
  command.insert(command.begin(), named ? named : "chromium");
  if (geteuid() == 0) command.emplace_back("--no-sandbox");
  command.push_back("file://" + folder.write("inspector.html", kInspector).string());
  const Outcome outcome = folder.run(command);

  constexpr std::string_view kOpening = "<title>";
  const size_t start = outcome.out.find(kOpening);
  if (start == std::string::npos) throw std::runtime_error("Chromium failed: " + outcome.err);
  std::string answer;
  for (size_t i = start + kOpening.size(); outcome.out.at(i) != '<'; i += 2)
    answer += static_cast<char>(std::stoi(outcome.out.substr(i, 2), nullptr, 16));
  return nlohmann::json::parse(answer).get<Page>();
}

}  // namespace fenceline::test
