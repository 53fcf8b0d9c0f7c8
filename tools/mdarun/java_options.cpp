// Turns java's options into VmOptions. Those that only tune HotSpot are left aside, with one warning.
#include <mda/profile/support/files.h>
#include <mda/profile/tiering/thresholds.h>
#include <mda/tools/common/program.h>
#include <mda/tools/mdarun/java_options.h>
#include <mda/tools/mdarun/option_words.h>

#include <fmt/format.h>

#include <charconv>
#include <deque>
#include <map>

namespace mda::run {

const std::string_view java_options_help =
    R"(As java takes them, also from @FILE, JDK_JAVA_OPTIONS and JAVA_TOOL_OPTIONS:
  -cp, -classpath PATH        Folders and jars, separated by colons; DIR/* means every jar in DIR
  -jar FILE                   Run the jar's Main-Class
  -p, --module-path PATH      With --add-modules, --add-opens, --add-exports and the like
  -m MODULE[/CLASS]           Run a module's main class
  -Dname=value                Set a system property
  -Xmx SIZE, -Xss SIZE        Limit the heap or the stack, as in -Xmx512m
  -XX:ReservedCodeCacheSize=SIZE
                              Limit the compiled code
  -Xms SIZE                   Let the heap grow to this size before it is collected whole
  -Xbatch                     Wait for hot methods to be compiled
  -ea[:NAME], -da[:NAME]      Turn assertions on or off
  --enable-preview            Allow the JDK's preview features
  -version, -showversion      Print the JDK's version
)";

namespace {

constexpr size_t largest_option_file = size_t{64} << 20;

// Where java takes a size of 0, it stands for the default.
size_t parse_size(std::string_view option, size_t name_length) {
  size_t count = 0;
  const auto [end, error] = std::from_chars(option.data() + name_length, option.end(), count);
  const size_t unit = end == option.end() ? 0 : std::string_view{"bkmgt"}.find(static_cast<char>(std::tolower(*end)));
  if (error != std::errc{} || unit == std::string_view::npos || option.end() - end > 1 ||
      count > SIZE_MAX >> (10 * unit))
    throw UsageError(fmt::format("{} is not a size; write it as in {}64m", option, option.substr(0, name_length)));
  return count << (10 * unit);
}

double parse_percentage(std::string_view option, size_t name_length) {
  double percent = 0;
  if (std::from_chars(option.data() + name_length, option.end(), percent).ptr != option.end() ||
      !(percent > 0 && percent <= 100))
    throw UsageError(fmt::format("{} is not a percentage", option));
  return percent / 100;
}

bool is_threshold(std::string_view assignment) {
  try {
    if (!tiering::parse_profile_width(assignment)) tiering::Thresholds{}.set(assignment);
    return true;
  } catch (const Error&) {
    return false;
  }
}

class JavaWords {
 public:
  JavaWords(const OwnArity& own_arity, CommandLine& line)
      : own_arity_(own_arity), line_(line), java_(line.vm.runtime) {}

  std::vector<std::string> take(std::span<const std::string> given) {
    take_variable("JDK_JAVA_OPTIONS", "NOTE: ");
    take_variable("JAVA_TOOL_OPTIONS", "");
    words_.insert(words_.end(), given.begin(), given.end());
    while (!words_.empty() && java_.jar.empty() && line_.main_class.empty() && !ends_here_) take_option(next());
    if (!ends_here_) line_.arguments.assign(words_.begin(), words_.end());
    java_.main_class = line_.main_class;
    if (!ignored_.empty()) complain("mdarun", fmt::format("warning: ignoring {}", fmt::join(ignored_, " ")));
    return std::move(own_);
  }

 private:
  // Its words come ahead of those so far.
  void take_variable(const char* name, std::string_view note) {
    const char* text = std::getenv(name);
    if (text == nullptr) return;
    fmt::print(stderr, "{}Picked up {}: {}\n", note, name, text);
    const std::vector<std::string> words = split_option_words(text, false);
    words_.insert(words_.begin(), words.begin(), words.end());
  }

  // A file's words take the place of its name, but do not name files in their turn.
  std::string next(const std::string& for_option = {}) {
    while (from_file_ == 0 && !words_.empty() && words_[0].size() > 1 && words_[0][0] == '@') {
      std::string name = words_[0].substr(1);
      words_.pop_front();
      if (name[0] == '@') return name;
      const std::vector<std::string> words = split_option_words(read_file(name, largest_option_file), true);
      words_.insert(words_.begin(), words.begin(), words.end());
      from_file_ = words.size();
    }
    if (words_.empty()) return for_option.empty() ? "" : throw UsageError(for_option + " needs a value");
    from_file_ -= from_file_ != 0 ? 1 : 0;
    std::string word = std::move(words_[0]);
    words_.pop_front();
    return word;
  }

  void take_option(const std::string& word) {
    if (!word.starts_with('-')) return void(line_.main_class = word);
    const size_t equals = word.starts_with("--") ? word.find('=') : word.npos;
    const std::string name = word.substr(0, equals);
    const auto value = [&] { return equals != word.npos ? word.substr(equals + 1) : next(word); };
    if (name == "-cp" || name == "-classpath" || name == "--class-path") {
      java_.class_path = value();
    } else if (name == "-jar") {
      java_.jar = value();
    } else if (name == "-m" || name == "--module") {
      line_.main_class = value();
      java_.properties.emplace_back("jdk.module.main", line_.main_class.substr(0, line_.main_class.find('/')));
    } else if (const std::string property = module_property(name); !property.empty()) {
      java_.properties.emplace_back(property, value());
      java_.vm_arguments.push_back((name == "-p" ? "--module-path" : name) + '=' + java_.properties.back().second);
    } else if (const std::optional<int> arity = own_arity_(name)) {
      own_.push_back(word);
      if (*arity > 0 && equals == word.npos) own_.push_back(value());
    } else if (word == "-version" || word == "-showversion" || word == "--show-version") {
      java_.shows_version = true;
      ends_here_ = word == "-version";
    } else if (word != "-server") {
      take_vm_option(word);
      java_.vm_arguments.push_back(word);
    }
  }

  // The property in which the module system expects an option; empty if it is none of those. Some are numbered.
  std::string module_property(const std::string& name) {
    static const std::map<std::string_view, std::string_view> properties = {
        {"-p", "path"},
        {"--module-path", "path"},
        {"--upgrade-module-path", "upgrade.path"},
        {"--limit-modules", "limitmods"},
        {"--illegal-native-access", "illegal.native.access"},
        {"--add-modules", "addmods."},
        {"--add-reads", "addreads."},
        {"--add-exports", "addexports."},
        {"--add-opens", "addopens."},
        {"--patch-module", "patch."},
        {"--enable-native-access", "enable.native.access."}};
    const auto found = properties.find(name);
    if (found == properties.end()) return {};
    return fmt::format("jdk.module.{}{}", found->second,
                       found->second.ends_with('.') ? std::to_string(counts_[name]++) : "");
  }

  void take_vm_option(const std::string& word) {
    if (word.starts_with("-mx") || word.starts_with("-ms") || word.starts_with("-ss"))
      return take_vm_option("-X" + word.substr(1));
    const size_t equals = std::min(word.find('='), word.size());
    const std::string name = word.substr(0, word.find_first_of(":="));
    if (word.starts_with("-D")) {
      java_.properties.emplace_back(word.substr(2, equals - 2), word.substr(std::min(equals + 1, word.size())));
    } else if (word.starts_with("-Xmx") || word.starts_with("-Xms") || word.starts_with("-Xss")) {
      (word[3] == 'x'   ? java_.max_heap_bytes
       : word[2] == 'm' ? java_.least_heap_bytes
                        : java_.stack_bytes) = parse_size(word, 4);
    } else if (word == "-Xbatch" || word == "-XX:-BackgroundCompilation") {
      line_.vm.compiles_in_background = false;
    } else if (name == "-ea" || name == "-enableassertions" || name == "-da" || name == "-disableassertions") {
      if (name == word)
        java_.assertions = word[1] == 'e';
      else
        java_.assertions_by_name.emplace_back(word.substr(name.size() + 1), word[1] == 'e');
    } else if (word == "-esa" || word == "-enablesystemassertions" || word == "-dsa" ||
               word == "-disablesystemassertions") {
      java_.system_assertions = word[1] == 'e';
    } else if (word == "-XX:+ExitOnOutOfMemoryError") {
      java_.exits_out_of_memory = true;
    } else if (word == "--enable-preview") {
      java_.preview_features = true;
    } else if (name == "--sun-misc-unsafe-memory-access" && name != word) {
      java_.properties.emplace_back("sun.misc.unsafe.memory.access", word.substr(equals + 1));
    } else if (name == "-javaagent" || name == "-agentlib" || name == "-agentpath" ||
               word.starts_with("-Xbootclasspath")) {
      throw UsageError(fmt::format("no support for {}: leave it out, or run this program with java", name));
    } else if (name == "-XX" && equals != word.size()) {
      take_flag(word, word.substr(4, equals - 4), equals + 1);
    } else if (word.starts_with("-X") || name == "-verbose" || name == "-splash" || name == "--illegal-access" ||
               name == "--finalization" || word == "-client" || word == "-noverify") {
      ignored_.push_back(word);
    } else {
      throw UsageError(fmt::format("unknown option {}; see mdarun --help", word));
    }
  }

  void take_flag(const std::string& word, const std::string& flag, size_t value_at) {
    const auto size = [&] { return parse_size(word, value_at); };
    if (flag == "ReservedCodeCacheSize")
      line_.vm.code_cache_bytes = std::min(size(), jit::VmOptions::largest_code_cache);
    else if (flag == "UseAVX" && size() >= 2)
      line_.vm.allows_avx512 = size() >= 3;
    else if (flag == "MaxHeapSize")
      java_.max_heap_bytes = size();
    else if (flag == "InitialHeapSize")
      java_.least_heap_bytes = size();
    else if (flag == "ThreadStackSize")
      java_.stack_bytes = size() << 10;
    else if (flag == "MaxRAMPercentage")
      java_.max_heap_share = parse_percentage(word, value_at);
    else if (flag == "ActiveProcessorCount")
      java_.processors = word.ends_with("=-1") ? 0 : saturate<int>(size());
    else if (flag == "MaxDirectMemorySize")
      java_.properties.emplace_back("sun.nio.MaxDirectMemorySize", std::to_string(size()));
    else if (is_threshold(word.substr(4)))
      own_.insert(own_.end(), {"--set", word.substr(4)});
    else
      ignored_.push_back(word);
  }

  const OwnArity& own_arity_;
  CommandLine& line_;
  jit::RuntimeOptions& java_;
  std::deque<std::string> words_;
  size_t from_file_ = 0;  // how many of the first words
  std::vector<std::string> own_, ignored_;
  std::map<std::string, int> counts_;
  bool ends_here_ = false;
};

}  // namespace

std::vector<std::string> take_java_words(std::span<const std::string> words, const OwnArity& own_arity,
                                         CommandLine& line) {
  return JavaWords{own_arity, line}.take(words);
}

}  // namespace mda::run
