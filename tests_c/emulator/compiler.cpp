// hiprtc's interface, over the host's C++ compiler. An image is a shared library.
#include <algorithm>
#include <cstring>

#include "emulator.h"

namespace emulator {

struct Unit {
    std::string text, log, image;
};

namespace {

// -Og keeps one copy of each call, so that a call path names one place in the source.
const std::vector<std::string> BUILD_OPTIONS = {
    "-Og", "-g1", "-pipe", "-fPIC", "-shared", "-nostdlib", "-fvisibility=hidden", "-fno-omit-frame-pointer",
    "-fno-exceptions", "-fno-rtti", "-fno-asynchronous-unwind-tables", "-fno-threadsafe-statics",
    "-fno-strict-aliasing", "-ffp-contract=off", "-fsanitize=alignment,bounds", "-fsanitize-undefined-trap-on-error",
    "-Werror=return-type", "-Wno-psabi", "-fmax-errors=5", "-lm", "-lc", "-lgcc"};

// LACUNA_EMULATOR_PLANT="old=>new" puts a fault in the source, to show that the tests would notice it.
void plant_fault(std::string &text) {
    const char *setting = getenv("LACUNA_EMULATOR_PLANT");
    const char *arrow = setting ? strstr(setting, "=>") : nullptr;
    if (arrow && arrow > setting) {
        const std::string sound(setting, arrow), faulty(arrow + 2);
        for (size_t at = 0; (at = text.find(sound, at)) != text.npos; at += faulty.size()) {
            text.replace(at, sound.size(), faulty);
        }
    }
}

// One past the bracket that closes the first one at or after `from`.
size_t end_of_brackets(const std::string &text, size_t from) {
    size_t at = text.find('(', from);
    for (int depth = 0; at < text.size(); at++) {
        depth += (text[at] == '(') - (text[at] == ')');
        if (depth == 0) {
            break;
        }
    }
    return at + 1;
}

// The text between two positions on one line, without the preprocessor's line markers.
std::string one_line(const std::string &text, size_t from, size_t to) {
    std::string line;
    for (size_t at = from; at < to; at++) {
        if (text.compare(at, 2, "\n#") == 0) {
            at = text.find('\n', at + 1) - 1;
        } else {
            line += text[at] == '\n' ? ' ' : text[at];
        }
    }
    return line;
}

// Puts a declaration and an exported description before each `EMULATED_KERNEL(max_threads) name(parameter)`.
void export_kernels(std::string &text) {
    const std::string marker = "EMULATED_KERNEL";
    for (size_t at; (at = text.find(marker)) != text.npos;) {
        const size_t bound_end = end_of_brackets(text, at);
        const std::string bound = one_line(text, at + marker.size(), bound_end);
        const std::string signature = one_line(text, bound_end, end_of_brackets(text, bound_end));
        std::string name = signature.substr(0, signature.find('('));
        name.erase(std::remove(name.begin(), name.end(), ' '), name.end());
        text.replace(at, bound_end - at,
                     signature +
                         "; extern \"C\" __attribute__((visibility(\"default\"))) const emulator::Kernel emulated_" +
                         name + " = emulator::describe<" + name + ">" + bound + "; extern \"C\" void ");
    }
}

// Replaces `extern __shared__ ... name[];` by the machine's pointer.
void bind_dynamic_shared(std::string &text) {
    for (size_t at; (at = text.find("extern static")) != text.npos;) {
        const size_t name_end = text.find("[]", at), name_start = text.rfind(' ', name_end);
        const std::string name = text.substr(name_start, name_end - name_start);
        text.replace(at, name_end + 2 - at,
                     "static unsigned char *const &" + name + " = emulated_machine.dynamic_shared");
    }
}

bool compile(Unit &unit, const std::string &arch) {
    const TemporaryFolder folder;
    plant_fault(unit.text);
    bool compiled = folder.run({HOST_COMPILER, "-std=c++17", "-E", "-nostdinc", "-D__" + arch + "__",
                                "-DEMULATED_LANES=" + std::to_string(lanes_of(arch)), "-include", BUILTINS_HEADER,
                                folder.write("program.cpp", unit.text), "-o", folder.path("expanded.ii")});
    if (compiled) {
        std::string text = folder.read("expanded.ii");
        export_kernels(text);
        bind_dynamic_shared(text);
        std::vector<std::string> words = {HOST_COMPILER, "-std=c++17", folder.write("program.ii", text), "-o",
                                          folder.path("program.so")};
        words.insert(words.end(), BUILD_OPTIONS.begin(), BUILD_OPTIONS.end());
        compiled = folder.run(words);
    }
    unit.log = folder.read("output");
    unit.image = folder.read("program.so");
    return compiled;
}

} // namespace
} // namespace emulator

using namespace emulator;

// What every release of the real library reports.
EXPORT hiprtcResult hiprtcVersion(int *major, int *minor) {
    *major = 9;
    *minor = 0;
    return HIPRTC_SUCCESS;
}

EXPORT const char *hiprtcGetErrorString(hiprtcResult status) {
    return status == HIPRTC_ERROR_COMPILATION ? "HIPRTC_ERROR_COMPILATION" : "HIPRTC_ERROR_INVALID_OPTION";
}

hiprtcResult hiprtcCreateProgram(hiprtcProgram *unit, const char *text, const char *, int, const char **,
                                 const char **) {
    *unit = new Unit{text, "", ""};
    return HIPRTC_SUCCESS;
}

EXPORT hiprtcResult hiprtcDestroyProgram(hiprtcProgram *unit) {
    delete *unit;
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram unit, int option_count, const char **options) {
    const std::string prefix = "--offload-arch=";
    for (const std::string &option : std::vector<std::string>(options, options + option_count)) {
        if (option.rfind(prefix, 0) == 0) {
            return compile(*unit, option.substr(prefix.size())) ? HIPRTC_SUCCESS : HIPRTC_ERROR_COMPILATION;
        }
    }
    return HIPRTC_ERROR_INVALID_OPTION;
}

hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram unit, size_t *bytes) {
    *bytes = unit->log.size();
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram unit, char *log) {
    unit->log.copy(log, unit->log.size());
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram unit, size_t *bytes) {
    *bytes = unit->image.size();
    return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCode(hiprtcProgram unit, char *image) {
    unit->image.copy(image, unit->image.size());
    return HIPRTC_SUCCESS;
}
