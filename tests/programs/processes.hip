// Processes that the program starts itself, and what orders them.
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <semaphore.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <thread>

#include "ranks.h"

template <class Body>
pid_t in_a_child(Body body) {
  const pid_t child = fork();
  if (child != 0) return child;
  body();
  std::exit(0);
}

int status_of(pid_t child) {
  int status = -1;
  assert(waitpid(child, &status, 0) == child && WIFEXITED(status));
  return WEXITSTATUS(status);
}

template <class T>
T* shared_with_children() {
  return static_cast<T*>(
      mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
}

// The child writes its parent's word and tells, and the parent hears and writes it too.
template <class Tell, class Hear>
void take_turns(Tell tell, Hear hear) {
  int ends[2];
  assert(pipe(ends) == 0);
  hipIpcMemHandle_t handle{};
  const pid_t child = in_a_child([&] {
    void* opened = nullptr;
    assert(read(ends[0], &handle, sizeof handle) == sizeof handle);
    (void)hipSetDevice(1);
    assert(hipIpcOpenMemHandle(&opened, handle, hipIpcMemLazyEnablePeerAccess) == hipSuccess);
    launch(1, 1, 1, [=] __device__ { *static_cast<int*>(opened) += 1; });  // <- nothing_orders_them
    (void)hipDeviceSynchronize();
    tell();
  });
  int* word = own_zeros();
  assert(hipIpcGetMemHandle(&handle, word) == hipSuccess &&
         write(ends[1], &handle, sizeof handle) == sizeof handle);
  const bool has_heard = hear(child);
  launch(0, 1, 1, [=] __device__ { *word += 1; });  // <- nothing_orders_them
  (void)hipDeviceSynchronize();
  assert(!has_heard || *word == 2);
  wait(nullptr);
}

CASE(nothing_orders_them, "race/missing-host-dependency") {
  take_turns([] {}, [](pid_t) { return false; });
}
CASE(waitpid_orders, "clean") {
  take_turns([] {}, [](pid_t child) { return status_of(child) == 0; });
}

CASE(socket_pair_and_poll_order, "clean") {
  int ends[2];
  char byte = 0;
  assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  pollfd wanted{ends[0], POLLIN, 0};
  take_turns([&] { assert(send(ends[1], &byte, 1, 0) == 1); },
             [&](pid_t) { return poll(&wanted, 1, -1) == 1 && recv(ends[0], &byte, 1, 0) == 1; });
}

template <bool HearsTheOneTold>
void tell_by_eventfd() {
  const int counters[] = {eventfd(0, 0), eventfd(0, 0)};
  const int set = epoll_create1(0);
  epoll_event event{.events = EPOLLIN};
  epoll_ctl(set, EPOLL_CTL_ADD, counters[HearsTheOneTold ? 0 : 1], &event);
  take_turns([&] { eventfd_write(counters[0], 1); },
             [&](pid_t) {
               usleep(1000);
               eventfd_write(counters[1], 1);
               return epoll_wait(set, &event, 1, -1) == 1 && HearsTheOneTold;
             });
}

CASE(eventfd_and_epoll_order, "clean") { tell_by_eventfd<true>(); }
CASE(another_eventfd_does_not, "race") { tell_by_eventfd<false>(); }

CASE(child_ends_with_an_unused_epoll_set, "clean --max-seconds 5") {
  epoll_create1(0);
  int ends[2];
  assert(pipe(ends) == 0 && write(ends[1], "", 1) == 1);
  assert(status_of(in_a_child([] {})) == 0);
}

// The file is left behind, and the next schedule must not find it.
CASE(file_that_appears_orders, "clean") {
  take_turns([] { std::fclose(std::fopen("appears", "w")); },
             [](pid_t) {
               while (!std::filesystem::exists("appears")) usleep(1000);
               return true;
             });
}

CASE(text_in_a_file_orders, "clean") {
  std::ofstream("text").close();
  FILE* written = std::fopen("text", "w");
  take_turns([=] { std::fputs("1", written), std::fflush(written); },
             [](pid_t) {
               for (int value = 0; !(std::ifstream("text") >> value);) usleep(1000);
               return true;
             });
}

CASE(shared_log_does_not, "race") {
  const auto log = [] { std::ofstream("log", std::ios::app) << "done\n"; };
  take_turns(log, [&](pid_t) { return usleep(1000), log(), false; });
}

CASE(lock_on_a_file, "unsupported -n 2") {
  struct flock lock{.l_type = F_WRLCK};
  fcntl(open("lock", O_CREAT | O_WRONLY, 0600), F_SETLKW, &lock);  // <- lock_on_a_file
}

CASE(numa_node_of_a_gpu, "clean") {
  char id[16] = {};
  int node = -1;
  (void)hipDeviceGetPCIBusId(id, sizeof id, 1);
  std::ifstream(std::string("/sys/bus/pci/devices/") + id + "/numa_node") >> node;
  assert(node == 0);
}

// The parent's first wait is made to give up. Its polling must then let the child's sleep end.
CASE(polls_after_a_time_out, "clean") {
  int ends[2];
  char byte = 0;
  assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  in_a_child([&] {
    assert(read(ends[1], &byte, 1) == 1 && usleep(1000) == 0 && write(ends[1], &byte, 1) == 1);
  });
  pollfd wanted{ends[0], POLLIN, 0};
  assert(poll(&wanted, 1, 3'600'000) == 0 && write(ends[0], &byte, 1) == 1);
  int* one_word = own_zeros();
  constexpr int kTooMany = 500'000;
  int polls = 0;
  while (recv(ends[0], &byte, 1, MSG_DONTWAIT) != 1 && ++polls < kTooMany) {
  }
  one_word[polls / kTooMany] = 1;  // A failed assertion would be excused after a time-out.
}

// Parent and children all go on to drop the vector clocks that were there at the forks.
CASE(forks_after_much_synchronisation, "clean --schedules 4") {
  const auto take_turns_at_a_lock = [] {
    std::mutex lock;
    std::vector<std::thread> threads(6);
    for (std::thread& one : threads) {
      one = std::thread([&] {
        for (int round = 0; round < 20; ++round) const std::scoped_lock held(lock);
      });
    }
    for (std::thread& one : threads) one.join();
  };
  for (int child = 0; child < 4; ++child) {
    take_turns_at_a_lock();
    assert(status_of(in_a_child(take_turns_at_a_lock)) == 0);
  }
}

CASE(loopback_socket_orders, "clean") {
  sockaddr_in place{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* address = reinterpret_cast<sockaddr*>(&place);
  socklen_t size = sizeof place;
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  assert(bind(listener, address, size) == 0 && listen(listener, 1) == 0 &&
         getsockname(listener, address, &size) == 0);
  char byte = 0;
  take_turns(
      [&] {
        const int own = socket(AF_INET, SOCK_STREAM, 0);
        assert(connect(own, address, size) == 0 && write(own, &byte, 1) == 1);
      },
      [&](pid_t) { return read(accept(listener, nullptr, nullptr), &byte, 1) == 1; });
}

CASE(shared_semaphore_orders, "clean") {
  auto* semaphore = shared_with_children<sem_t>();
  sem_init(semaphore, 1, 0);
  take_turns([=] { sem_post(semaphore); }, [=](pid_t) { return sem_wait(semaphore) == 0; });
}

CASE(flag_in_shared_memory_orders, "clean") {
  int* flag = shared_with_children<int>();
  take_turns([=] { post(flag); },
             [=](pid_t) {
               await(flag);
               return true;
             });
}

CASE(flag_that_nobody_sets, "deadlock") {
  int* flag = shared_with_children<int>();
  in_a_child([=] { await(flag, 2); });
  post(flag);
  wait(nullptr);  // <- flag_that_nobody_sets
}

CASE(both_read_first, "deadlock") {
  int ends[2];
  char byte = 0;
  assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  assert(read(ends[fork() == 0 ? 0 : 1], &byte, 1) == 1);  // <- both_read_first
}

CASE(pipe_fills_up_and_ends, "clean") {
  int ends[2];
  assert(pipe(ends) == 0);
  std::vector<char> bytes(200'000);
  in_a_child([&] { assert(write(ends[1], bytes.data(), bytes.size()) == 200'000); });
  close(ends[1]);
  ssize_t total = 0;
  for (ssize_t got = 0; (got = read(ends[0], bytes.data(), bytes.size())) > 0;) total += got;
  assert(total == 200'000);
}

// Calls `use` in a child, with a descriptor that `make` has made in the parent after the fork.
template <class Make, class Use>
void pass_descriptor(Make make, Use use) {
  int ends[2];
  assert(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0);
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  msghdr message{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  int descriptor = -1;
  const pid_t child = in_a_child([&] {
    assert(recvmsg(ends[0], &message, 0) == 1);
    std::memcpy(&descriptor, CMSG_DATA(header), sizeof descriptor);
    use(descriptor);
  });
  *header = {CMSG_LEN(sizeof descriptor), SOL_SOCKET, SCM_RIGHTS};
  descriptor = make();
  std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
  assert(sendmsg(ends[1], &message, 0) == 1 && status_of(child) == 0);
}

constexpr size_t kMapped = 2 << 20;

int* map_here(hipMemGenericAllocationHandle_t memory) {
  void* place = nullptr;
  const hipMemAccessDesc access{{hipMemLocationTypeDevice, 0}, hipMemAccessFlagsProtReadWrite};
  assert(hipMemAddressReserve(&place, kMapped, 0, nullptr, 0) == hipSuccess &&
         hipMemMap(place, kMapped, 0, memory, 0) == hipSuccess &&
         hipMemSetAccess(place, kMapped, &access, 1) == hipSuccess);
  return static_cast<int*>(place);
}

void set_to_seven(int* word) {
  launch(0, 1, 1, [=] __device__ { *word = 7; });
  (void)hipDeviceSynchronize();
}

CASE(virtual_memory_of_another_process, "clean") {
  hipMemGenericAllocationHandle_t memory = nullptr;
  constexpr auto kType = hipMemHandleTypePosixFileDescriptor;
  pass_descriptor(
      [&] {
        hipMemAllocationProp properties{};
        properties.type = hipMemAllocationTypePinned;
        properties.requestedHandleType = kType;
        properties.location = {hipMemLocationTypeDevice, 0};
        int descriptor = -1;
        assert(hipMemCreate(&memory, kMapped, &properties, 0) == hipSuccess &&
               hipMemExportToShareableHandle(&descriptor, memory, kType, 0) == hipSuccess);
        return descriptor;
      },
      [&](intptr_t descriptor) {
        assert(hipMemImportFromShareableHandle(&memory, reinterpret_cast<void*>(descriptor),
                                               kType) == hipSuccess);
        set_to_seven(map_here(memory));
      });
  int value = 0;
  assert(hipMemcpy(&value, map_here(memory), sizeof value, hipMemcpyDefault) == hipSuccess &&
         value == 7);
}

CASE(external_memory_of_another_process, "clean") {
  int* word = nullptr;
  pass_descriptor(
      [&] {
        int descriptor = -1;
        word = own_zeros();
        assert(hipMemGetHandleForAddressRange(&descriptor, word, sizeof *word,
                                              hipMemRangeHandleTypeDmaBufFd, 0) == hipSuccess);
        return descriptor;
      },
      [&](int descriptor) {
        hipExternalMemory_t memory = nullptr;
        void* opened = nullptr;
        const hipExternalMemoryHandleDesc whole{.type = hipExternalMemoryHandleTypeOpaqueFd,
                                                .handle = {descriptor},
                                                .size = sizeof *word};
        const hipExternalMemoryBufferDesc part{.size = sizeof *word};
        assert(hipImportExternalMemory(&memory, &whole) == hipSuccess &&
               hipExternalMemoryGetMappedBuffer(&opened, memory, &part) == hipSuccess);
        set_to_seven(static_cast<int*>(opened));
        assert(hipFree(opened) == hipSuccess);
      });
  assert(*word == 7);
}

CASE(exporters_address, "invalid-access/other-process -n 2") {
  const Ranks ranks;
  int* word = word_of_first(ranks);
  MPI_Bcast(static_cast<void*>(&word), sizeof word, MPI_BYTE, 0, MPI_COMM_WORLD);
  if (ranks.own == 1) launch(1, 1, 1, [=] __device__ { *word = 1; });  // <- exporters_address
  (void)hipDeviceSynchronize();
}

__device__ int per_process = 0;

CASE(each_has_its_own_variables, "clean -n 2") {
  launch(0, 1, 1, [] __device__ { assert(++per_process == 1); });
}

CASE(hip_after_a_fork, "api-misuse/forked-after-init") {
  own_zeros();
  status_of(in_a_child([] { (void)hipDeviceSynchronize(); }));  // <- hip_after_a_fork
}

CASE(helper_may_fail, "clean") {
  assert(status_of(in_a_child([] { _exit(3); })) == 3);
}

CASE(child_crashes, "program-failed") {
  status_of(in_a_child([] { std::abort(); }));  // <- child_crashes
}

CASE(rank_is_killed, "program-failed -n 2") {
  const Ranks ranks;
  if (ranks.own == 1) raise(SIGKILL);
  MPI_Barrier(MPI_COMM_WORLD);
}

CASE(started_by_others, "clean") {
  int* word = own_zeros();
  set_to_seven(word);
  assert(*word == 7);
}

CASE(spawn_and_exec, "clean") {
  std::string self = "/proc/self/exe";
  std::string name = "started_by_others";
  char* words[] = {self.data(), name.data(), nullptr};
  pid_t spawned = 0;
  assert(posix_spawn(&spawned, words[0], nullptr, nullptr, words, environ) == 0 &&
         status_of(spawned) == 0);
  assert(status_of(in_a_child([&] {
           execv(words[0], words);
           std::abort();
         })) == 0);
  execv(words[0], words);
  std::abort();
}

CASE(program_that_is_not_checked, "unsupported") {
  execl("/bin/true", "true", nullptr);  // <- program_that_is_not_checked
}

CASE(c11_threads, "race") {
  int* word = own_zeros();
  thrd_t other{};
  thrd_create(
      &other, [](void* given) { return *static_cast<int*>(given) = 1; }, word);  // <- c11_threads
  *word = 2;                                                                     // <- c11_threads
  thrd_join(other, nullptr);
}
