// Sends and receives. A receive comes after its send, and only a synchronous send after its
// receive.
#include <fmt/format.h>

#include "sim/model/synchronize.h"
#include "sim/runtime/mpi/datatypes.h"
#include "sim/runtime/mpi/requests.h"

namespace fenceline::mpi {

struct Message {
  int source = 0;
  int tag = 0;
  MPI_Datatype basic = nullptr;
  std::shared_ptr<Payload> payload;
  ThreadAt where;
  VectorClock sent;
  std::optional<VectorClock> received;  // As of the start of the receive that has matched it.
  bool was_probed = false;
};

struct Receive {
  bool accepts(const Message& one) const {
    return (source == MPI_ANY_SOURCE || source == one.source) &&
           (tag == MPI_ANY_TAG || tag == one.tag);
  }

  int source = 0;
  int tag = 0;
  VectorClock posted;
  std::shared_ptr<Message> message;
};

namespace {

enum class Returns : bool { kWhenComplete, kAtOnce };
enum class SendMode : bool { kStandard, kSynchronous };

struct Envelope {
  int peer = 0;
  int tag = 0;
  MPI_Comm communicator = nullptr;
};

Request begin_request(const Call& call, std::span<const Stretch> bytes, Returns returns) {
  return returns == Returns::kAtOnce ? Request::in_background_if_needed(call, bytes) : Request{};
}

constexpr MPI_Status kFromNobody{MPI_PROC_NULL, MPI_ANY_TAG, MPI_SUCCESS, 0};

Request with_nobody() {
  return {.is_ready = [] { return true; },
          .finish = [](const Call&, const Accessor&) { return kFromNobody; },
          .only_sends = true};
}

std::string unsent_note(int source, int tag) {
  return fmt::format(
      "no message {} {} has been sent on that communicator",
      source == MPI_ANY_SOURCE ? "from any rank" : fmt::format("from rank {}", source),
      tag == MPI_ANY_TAG ? "with any tag" : fmt::format("with tag {}", tag));
}

void deliver(const Call& call, Context& context, int destination,
             const std::shared_ptr<Message>& message) {
  Context::Inbox& inbox = context.inboxes[destination];
  const auto receive =
      std::ranges::find_if(inbox.receives, [&](const auto& one) { return one->accepts(*message); });
  if (receive == inbox.receives.end()) {
    inbox.messages.push_back(message);
  } else {
    message->received = (*receive)->posted;
    (*receive)->message = message;
    inbox.receives.erase(receive);
  }
  call.wake(context, destination);
}

Request start_send(const Call& call, const void* start, int count, MPI_Datatype type, Envelope to,
                   Returns returns, SendMode mode = SendMode::kStandard) {
  const Communicator& communicator = call.communicator(to.communicator);
  if (to.peer == MPI_PROC_NULL) return with_nobody();
  call.require_rank(communicator, to.peer);
  call.require(to.tag >= 0, "is given a negative tag");
  const std::vector<Stretch> bytes = buffer(call, start, count, type);
  Request request = begin_request(call, bytes, returns);
  const Accessor by = request.accessor(call);
  const auto message =
      std::make_shared<Message>(communicator.rank, to.tag, datatype(call, type).basic,
                                Payload::read(call.machine, by, bytes), call.host.where());
  message->sent = release(by.thread);
  deliver(call, *communicator.context, to.peer, message);

  const bool is_synchronous = mode == SendMode::kSynchronous;
  const bool is_watched = returns == Returns::kAtOnce && !request.background;
  request.only_sends = true;
  request.is_ready = [message, waits = is_synchronous || call.waits_where_it_may()] {
    return !waits || message->received;
  };
  request.note = [to, is_synchronous] {
    return fmt::format(
        "rank {} has started no receive for the message with tag {}{}", to.peer, to.tag,
        is_synchronous ? "" : "; MPI may hold a send until then, and does if it is large");
  };
  request.finish = [=](const Call& last, const Accessor& finisher) {
    if (is_watched && !message->payload->equals(bytes))
      last.fail("completes a send whose buffer has been changed since its start", "buffer-in-use",
                message->where);
    if (is_synchronous) acquire(finisher.thread, *message->received);
    return kEmptyStatus;
  };
  return request;
}

// One rank's messages do not overtake each other, but any rank's may be first.
std::vector<std::shared_ptr<Message>> candidates(const Communicator& communicator,
                                                 const Receive& receive) {
  std::vector<std::shared_ptr<Message>> found;
  for (const auto& message : communicator.context->inboxes[communicator.rank].messages) {
    if (!receive.accepts(*message) ||
        std::ranges::count(found, message->source, &Message::source) != 0)
      continue;
    found.push_back(message);
    if (receive.source != MPI_ANY_SOURCE) break;
  }
  return found;
}

std::shared_ptr<Message> choose_message(const Call& call, const Communicator& communicator,
                                        const Receive& receive) {
  const std::vector<std::shared_ptr<Message>> found = candidates(communicator, receive);
  if (found.empty()) return nullptr;
  return found[found.size() == 1 ? 0 : call.machine.strategy().choose(found.size())];
}

Receive pattern_of(const Call& call, const Envelope& from) {
  if (from.peer != MPI_ANY_SOURCE)
    call.require_rank(call.communicator(from.communicator), from.peer);
  call.require(from.tag >= 0 || from.tag == MPI_ANY_TAG, "is given a negative tag");
  return {from.peer, from.tag};
}

MPI_Status status_of(const Message& message) {
  return {message.source, message.tag, MPI_SUCCESS, message.payload->size()};
}

void check_fit(const Call& call, const Message& message, uint64_t room, MPI_Datatype basic) {
  if (message.payload->size() > room)
    call.fail(
        fmt::format("gets a message of {} bytes for a buffer of {}", message.payload->size(), room),
        "truncated-message", message.where);
  if (message.payload->size() != 0 &&
      !is_matching(datatype(call, message.basic).number, datatype(call, basic).number))
    call.fail(fmt::format("receives {} as {}", name_of(message.basic), name_of(basic)),
              "mismatched-type", message.where);
}

Request start_receive(const Call& call, void* start, int count, MPI_Datatype type, Envelope from,
                      Returns returns) {
  const Communicator& communicator = call.communicator(from.communicator);
  if (from.peer == MPI_PROC_NULL) return with_nobody();
  const auto receive = std::make_shared<Receive>(pattern_of(call, from));
  const std::vector<Stretch> bytes = buffer(call, start, count, type);
  Request request = begin_request(call, bytes, returns);
  receive->posted = release(call.host.thread());
  Context::Inbox& inbox = communicator.context->inboxes[communicator.rank];
  receive->message = choose_message(call, communicator, *receive);
  if (receive->message) {
    inbox.messages.erase(std::ranges::find(inbox.messages, receive->message));
    receive->message->received = receive->posted;
    call.wake(*communicator.context, receive->message->source);
  } else {
    inbox.receives.push_back(receive);
  }
  request.is_ready = [receive] { return receive->message != nullptr; };
  request.note = [from] { return unsent_note(from.peer, from.tag); };
  request.finish = [receive, bytes, room = count * datatype(call, type).size,
                    basic = datatype(call, type).basic](const Call& last, const Accessor& by) {
    const Message& message = *receive->message;
    check_fit(last, message, room, basic);
    acquire(by.thread, message.sent);
    message.payload->write(by, bytes);
    return status_of(message);
  };
  return request;
}

bool probe(const Call& call, Envelope from, Returns returns, MPI_Status* status) {
  MPI_Status found = kFromNobody;
  if (from.peer != MPI_PROC_NULL) {
    const auto message =
        choose_message(call, call.communicator(from.communicator), pattern_of(call, from));
    if (!message) return false;
    if (returns == Returns::kAtOnce && call.misses_first_look(message->was_probed)) return false;
    message->was_probed = true;
    acquire(call.host.thread(), message->sent);
    found = status_of(*message);
  }
  if (status) call.give(status, found);
  return true;
}

int send_and_receive(const Call& call, Request send, Request receive, MPI_Status* status) {
  complete(call, std::move(receive), status);
  return complete(call, std::move(send));
}

}  // namespace

FENCELINE_EXPORT int MPI_Send(const void* from, int count, MPI_Datatype type, int peer, int tag,
                              MPI_Comm communicator) {
  const Call call(__func__);
  return complete(
      call, start_send(call, from, count, type, {peer, tag, communicator}, Returns::kWhenComplete));
}

FENCELINE_EXPORT int MPI_Ssend(const void* from, int count, MPI_Datatype type, int peer, int tag,
                               MPI_Comm communicator) {
  const Call call(__func__);
  return complete(call, start_send(call, from, count, type, {peer, tag, communicator},
                                   Returns::kWhenComplete, SendMode::kSynchronous));
}

FENCELINE_EXPORT int MPI_Isend(const void* from, int count, MPI_Datatype type, int peer, int tag,
                               MPI_Comm communicator, MPI_Request* request) {
  const Call call(__func__);
  return give_request(
      call, start_send(call, from, count, type, {peer, tag, communicator}, Returns::kAtOnce),
      request);
}

FENCELINE_EXPORT int MPI_Issend(const void* from, int count, MPI_Datatype type, int peer, int tag,
                                MPI_Comm communicator, MPI_Request* request) {
  const Call call(__func__);
  return give_request(call,
                      start_send(call, from, count, type, {peer, tag, communicator},
                                 Returns::kAtOnce, SendMode::kSynchronous),
                      request);
}

FENCELINE_EXPORT int MPI_Recv(void* to, int count, MPI_Datatype type, int peer, int tag,
                              MPI_Comm communicator, MPI_Status* status) {
  const Call call(__func__);
  return complete(
      call, start_receive(call, to, count, type, {peer, tag, communicator}, Returns::kWhenComplete),
      status);
}

FENCELINE_EXPORT int MPI_Irecv(void* to, int count, MPI_Datatype type, int peer, int tag,
                               MPI_Comm communicator, MPI_Request* request) {
  const Call call(__func__);
  return give_request(
      call, start_receive(call, to, count, type, {peer, tag, communicator}, Returns::kAtOnce),
      request);
}

FENCELINE_EXPORT int MPI_Sendrecv(const void* from, int sent, MPI_Datatype sent_type,
                                  int destination, int sent_tag, void* to, int count,
                                  MPI_Datatype type, int source, int tag, MPI_Comm communicator,
                                  MPI_Status* status) {
  const Call call(__func__);
  Request send = start_send(call, from, sent, sent_type, {destination, sent_tag, communicator},
                            Returns::kWhenComplete);
  return send_and_receive(
      call, std::move(send),
      start_receive(call, to, count, type, {source, tag, communicator}, Returns::kWhenComplete),
      status);
}

FENCELINE_EXPORT int MPI_Sendrecv_replace(void* both, int count, MPI_Datatype type, int destination,
                                          int sent_tag, int source, int tag, MPI_Comm communicator,
                                          MPI_Status* status) {
  const Call call(__func__);
  Request send = start_send(call, both, count, type, {destination, sent_tag, communicator},
                            Returns::kWhenComplete);
  return send_and_receive(
      call, std::move(send),
      start_receive(call, both, count, type, {source, tag, communicator}, Returns::kWhenComplete),
      status);
}

FENCELINE_EXPORT int MPI_Probe(int source, int tag, MPI_Comm communicator, MPI_Status* status) {
  const Call call(__func__);
  const Envelope from{source, tag, communicator};
  call.wait_until(
      [&] {
        return source == MPI_PROC_NULL ||
               !candidates(call.communicator(communicator), pattern_of(call, from)).empty();
      },
      [=] { return unsent_note(source, tag); });
  probe(call, from, Returns::kWhenComplete, status);
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Iprobe(int source, int tag, MPI_Comm communicator, int* flag,
                                MPI_Status* status) {
  const Call call(__func__);
  call.give(flag, probe(call, {source, tag, communicator}, Returns::kAtOnce, status));
  return MPI_SUCCESS;
}

FENCELINE_EXPORT int MPI_Get_count(const MPI_Status* status, MPI_Datatype type, int* count) {
  const Call call(__func__, kQuery);
  call.require(status != nullptr, "is given no status");
  const uint64_t size = std::max<uint64_t>(datatype(call, type).size, 1);
  call.give(count, status->fenceline_bytes % size == 0
                       ? static_cast<int>(status->fenceline_bytes / size)
                       : MPI_UNDEFINED);
  return MPI_SUCCESS;
}

}  // namespace fenceline::mpi
