// Scratch files and the host's tools.
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <spawn.h>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>

#include "emulator.h"

namespace emulator {

TemporaryFolder::TemporaryFolder() : folder(std::filesystem::temp_directory_path() / "lacuna-emulator-XXXXXX") {
    if (!mkdtemp(folder.data())) {
        fatal("cannot create %s", folder.c_str());
    }
}

TemporaryFolder::~TemporaryFolder() { std::filesystem::remove_all(folder); }

std::string TemporaryFolder::write(const char *name, const std::string &contents) const {
    std::ofstream(path(name), std::ios::binary) << contents;
    return path(name);
}

std::string TemporaryFolder::read(const char *name) const {
    std::ostringstream contents;
    contents << std::ifstream(path(name), std::ios::binary).rdbuf();
    return contents.str();
}

bool TemporaryFolder::run(const std::vector<std::string> &words) const {
    std::vector<char *> arguments;
    for (const std::string &word : words) {
        arguments.push_back(const_cast<char *>(word.c_str()));
    }
    arguments.push_back(nullptr);
    // The tools must not inherit a preloaded library.
    std::string search_path = std::string("PATH=") + (getenv("PATH") ? getenv("PATH") : "/usr/bin");
    char *environment[] = {search_path.data(), nullptr};

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, path("output").c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    pid_t child;
    int status = -1;
    if (posix_spawnp(&child, arguments[0], &files, nullptr, arguments.data(), environment) == 0) {
        while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
        }
    }
    posix_spawn_file_actions_destroy(&files);
    return status == 0;
}

} // namespace emulator
