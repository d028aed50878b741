// Streams and events. Work runs as late as the rules allow, so that a missing wait gives a wrong result.
#include <deque>
#include <map>
#include <memory>

#include "emulator.h"

struct ihipStream_t {
    int device;
    bool blocking;
    std::deque<std::function<void()>> queue;
    uint64_t finished = 0;

    uint64_t end() const { return finished + queue.size(); }

    void run_until(uint64_t position) {
        while (finished < position) {
            const std::function<void()> work = std::move(queue.front());
            queue.pop_front();
            finished++;
            work();
        }
    }
};

namespace emulator {

struct Event {
    std::shared_ptr<Stream> stream;
    uint64_t position;

    void operator()() const {
        if (stream) {
            stream->run_until(position);
        }
    }
};

namespace {

constexpr size_t LONGEST_QUEUE = 64;

// Never destroyed: a program may call in from its own destructors.
auto &created_streams = *new std::map<hipStream_t, std::shared_ptr<Stream>>;
auto &null_streams = *new std::map<int, std::shared_ptr<Stream>>;

std::shared_ptr<Stream> stream_of(hipStream_t handle) {
    if (handle) {
        const auto found = created_streams.find(handle);
        return found == created_streams.end() ? nullptr : found->second;
    }
    std::shared_ptr<Stream> &stream = null_streams[current_device];
    return stream ? stream : stream = std::make_shared<Stream>(Stream{current_device, false, {}});
}

void wait_for_end_of(const std::shared_ptr<Stream> &earlier, Stream &later) {
    if (earlier->device == later.device && !earlier->queue.empty()) {
        later.queue.push_back(Event{earlier, earlier->end()});
    }
}

} // namespace

hipError_t enqueue(hipStream_t handle, std::function<void()> work) {
    const std::shared_ptr<Stream> stream = stream_of(handle);
    if (!stream || stream->device != current_device) {
        return hipErrorInvalidHandle;
    }
    if (stream->blocking) {
        wait_for_end_of(stream_of(nullptr), *stream);
    }
    for (const auto &[other_handle, other] : created_streams) {
        if (!handle && other->blocking) {
            wait_for_end_of(other, *stream);
        }
    }
    stream->queue.push_back(std::move(work));
    stream->run_until(stream->end() - std::min(stream->queue.size(), LONGEST_QUEUE));
    return hipSuccess;
}

hipError_t finish(hipStream_t handle) {
    const hipError_t status = enqueue(handle, [] {});
    if (status == hipSuccess) {
        stream_of(handle)->run_until(stream_of(handle)->end());
    }
    return status;
}

void finish_all_streams() {
    finish(nullptr);
    for (const auto &[handle, stream] : created_streams) {
        finish(handle);
    }
}

} // namespace emulator

using namespace emulator;

hipError_t hipStreamCreateWithFlags(hipStream_t *handle, unsigned flags) {
    LOCKED;
    const auto stream = std::make_shared<Stream>(Stream{current_device, flags != hipStreamNonBlocking, {}});
    *handle = stream.get();
    created_streams[*handle] = stream;
    return hipSuccess;
}

EXPORT hipError_t hipStreamDestroy(hipStream_t handle) {
    LOCKED;
    return finish(handle) == hipSuccess && created_streams.erase(handle) ? hipSuccess : hipErrorInvalidHandle;
}

hipError_t hipStreamSynchronize(hipStream_t handle) {
    LOCKED;
    return finish(handle);
}

EXPORT hipError_t hipDeviceSynchronize() {
    LOCKED;
    finish_all_streams();
    return hipSuccess;
}

EXPORT hipError_t hipStreamWaitEvent(hipStream_t handle, hipEvent_t event, unsigned) {
    LOCKED;
    return enqueue(handle, *event);
}

EXPORT hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned) {
    *event = new Event{};
    return hipSuccess;
}

EXPORT hipError_t hipEventDestroy(hipEvent_t event) {
    delete event;
    return hipSuccess;
}

EXPORT hipError_t hipEventRecord(hipEvent_t event, hipStream_t handle) {
    LOCKED;
    const hipError_t status = enqueue(handle, [] {});
    if (status == hipSuccess) {
        *event = {stream_of(handle), stream_of(handle)->end()};
    }
    return status;
}

EXPORT hipError_t hipEventSynchronize(hipEvent_t event) {
    LOCKED;
    (*event)();
    return hipSuccess;
}
