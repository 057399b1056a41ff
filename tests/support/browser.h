// Opens a page in headless Chromium, and measures what it shows.
#pragma once

#include "tests/support/product.h"

namespace fenceline::test {

struct Picture {
  std::string title;
  Words texts;
  std::map<std::string, int> shapes;  // By class, without those in the key.
  int dashed = 0;                     // Arrows, without those in the key.
  Words collisions;                   // Texts that overlap, or that lie outside the picture.
  double scale = 0;                   // As shown, against its own size.
};

struct Page {
  std::string title;
  std::string text;
  std::set<std::string> elements;
  std::set<std::string> attributes;
  Words links;
  Words marked_lines;  // Of the source excerpts.
  bool scrolls_sideways = false;
  std::vector<Picture> pictures;
};

// In a window that is 1,280 pixels wide. FENCELINE_CHROMIUM names the browser, if it is not on
// PATH.
Page open_page(const Workspace& workspace, const std::string& file);

}  // namespace fenceline::test
