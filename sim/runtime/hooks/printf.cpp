// Formats what a kernel passes to printf.
#include <cstdio>
#include <map>
#include <span>
#include <string>
#include <variant>

#include "sim/runtime/process.h"
#include "sim/runtime/processes/group.h"

namespace fenceline {
namespace {

// Integers and pointers arrive widened to 64 bits, and floating-point values as a double's bits.
using PrintfArgument = std::variant<uint64_t, std::string>;

template <class Value>
std::string format_one(const std::string& conversion, Value value) {
  std::string text(std::max(std::snprintf(nullptr, 0, conversion.c_str(), value), 0), '\0');
  std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
  return text;
}

uint64_t number_of(const PrintfArgument& argument) {
  const auto* number = std::get_if<uint64_t>(&argument);
  return number ? *number : 0;
}

// `conversion` runs from the percent sign to the conversion letter, and has no stars.
std::string convert(std::string conversion, const PrintfArgument& argument) {
  const char letter = conversion.back();
  if (letter == 's') {
    const auto* text = std::get_if<std::string>(&argument);
    std::erase(conversion, 'l');
    return format_one(conversion, text ? text->c_str() : "(null)");
  }
  if (std::string_view("fFeEgGaA").find(letter) != std::string_view::npos) {
    std::erase(conversion, 'L');
    return format_one(conversion, std::bit_cast<double>(number_of(argument)));
  }
  return letter == 'n' ? "" : format_one(conversion, number_of(argument));
}

std::string format_printf(std::string_view format, std::span<const PrintfArgument> arguments) {
  size_t used = 0;
  const auto next = [&] { return used < arguments.size() ? arguments[used++] : PrintfArgument{}; };
  std::string text;
  while (true) {
    const size_t percent = format.find('%');
    text += format.substr(0, percent);
    if (percent == std::string_view::npos) return text;
    const size_t letter = format.find_first_not_of("-+ #0123456789.*hlLjzt", percent + 1);
    if (letter == std::string_view::npos) return text;

    std::string conversion;
    for (const char c : format.substr(percent, letter - percent + 1)) {
      conversion += c == '*' ? std::to_string(static_cast<int>(number_of(next()))) : std::string{c};
    }
    text += format[letter] == '%' ? "%" : convert(conversion, next());
    format.remove_prefix(letter + 1);
  }
}

// Calls that have begun and not yet had their last argument.
struct Messages {
  struct Message {
    bool is_error = false;
    std::vector<PrintfArgument> parts;  // The format comes first.
  };

  uint64_t begin(bool is_error) {
    current_machine()->note_order_observed();
    open[++count] = {is_error, {}};
    return count;
  }

  uint64_t end_if(bool last, uint64_t handle) {
    if (!last) return handle;
    const Message message = std::move(open.extract(handle).mapped());
    const auto* format = std::get_if<std::string>(&message.parts.front());
    const std::string text =
        format ? format_printf(*format, std::span(message.parts).subspan(1)) : "";
    Machine& machine = *current_machine();
    if (!machine.stalls().is_probing())
      static_cast<Process&>(process_of(*machine.wavefront())).print(message.is_error, text);
    return text.size();
  }

  std::map<uint64_t, Message> open;
  uint64_t count = 0;
};

Messages& messages() { return ProcessGroup::current()->state<Messages>(); }

}  // namespace

FENCELINE_EXPORT uint64_t __ockl_printf_begin(uint64_t /*version*/) {
  return messages().begin(false);
}

FENCELINE_EXPORT uint64_t __ockl_fprintf_stdout_begin() { return messages().begin(false); }
FENCELINE_EXPORT uint64_t __ockl_fprintf_stderr_begin() { return messages().begin(true); }

FENCELINE_EXPORT uint64_t __ockl_printf_append_string_n(uint64_t handle, const char* text,
                                                        uint64_t size, uint32_t last) {
  auto& parts = messages().open[handle].parts;
  parts.push_back(text ? PrintfArgument(std::string(text, strnlen(text, size))) : PrintfArgument{});
  return messages().end_if(last != 0, handle);
}

FENCELINE_EXPORT uint64_t __ockl_printf_append_args(uint64_t handle, uint32_t count, uint64_t a0,
                                                    uint64_t a1, uint64_t a2, uint64_t a3,
                                                    uint64_t a4, uint64_t a5, uint64_t a6,
                                                    uint32_t last) {
  const std::array values{a0, a1, a2, a3, a4, a5, a6};
  auto& parts = messages().open[handle].parts;
  parts.insert(parts.end(), values.begin(), values.begin() + count);
  return messages().end_if(last != 0, handle);
}

}  // namespace fenceline
