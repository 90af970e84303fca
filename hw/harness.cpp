// Runs a Verilated design with the pins clk, rst, rx, tx and busy behind a UART.
//
//   simulator pty      CLOCKS_PER_BIT FD           serve the master side of a pseudo-terminal
//   simulator socket   CLOCKS_PER_BIT FD NOTICE    serve a listening socket; a second host gets NOTICE
//   simulator lockstep CLOCKS_PER_BIT              advance only as told on standard input
//
// It ends when its standard input does, so it never outlives its parent.

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <string>
#include <vector>

#include "Vtop.h"
#include "verilated.h"

namespace {

constexpr int kBitsPerByte = 10;
constexpr int kResetClocks = 64;
constexpr int kLingerBytes = 4;  // Quiet byte times before sleeping: `busy` may have short gaps.
constexpr int kBytesPerTurn = 32;
constexpr size_t kMostQueued = 1 << 16;

class Board {
  public:
    std::deque<uint8_t> input;
    std::string output;
    double clocks_per_bit;

    explicit Board(double clocks_per_bit) : clocks_per_bit(clocks_per_bit) { reset(); }

    void reset() {
        top_.rx = top_.rst = 1;
        for (int i = 0; i < kResetClocks; i++) clock();
        top_.rst = 0;
        quiet_bytes_ = 0;
    }

    bool asleep() const { return input.empty() && quiet_bytes_ >= kLingerBytes; }

    void run_one_byte() {
        bool active = !input.empty();
        unsigned levels = ~0u;
        if (active) {
            levels = ~0u << 9 | input.front() << 1;
            input.pop_front();
        }
        for (int bit = 0; bit < kBitsPerByte; bit++) {
            top_.rx = levels >> bit & 1;
            for (clocks_owed_ += clocks_per_bit; clocks_owed_ >= 1; clocks_owed_--) {
                clock();
                listen();
                active |= top_.busy || heard_bits_ >= 0;
            }
        }
        quiet_bytes_ = active ? 0 : quiet_bytes_ + 1;
    }

  private:
    Vtop top_;
    double clocks_owed_ = 0, clocks_to_sample_ = 0;
    int quiet_bytes_ = 0, heard_bits_ = -1;
    unsigned heard_ = 0;

    void clock() {
        top_.clk = 0;
        top_.eval();
        top_.clk = 1;
        top_.eval();
    }

    void listen() {
        if (heard_bits_ < 0) {
            if (top_.tx) return;
            heard_ = heard_bits_ = 0;
            clocks_to_sample_ = clocks_per_bit / 2;
        }
        if (--clocks_to_sample_ > 0) return;
        clocks_to_sample_ += clocks_per_bit;
        heard_ |= top_.tx << heard_bits_;
        if (++heard_bits_ < kBitsPerByte) return;
        output.push_back(heard_ >> 1);
        heard_bits_ = -1;
    }
};

class Server {
  public:
    Server(Board& board, int host, int listener, std::string notice)
        : board_(board), host_(host), listener_(listener), notice_(notice) {
        fcntl(std::max(host, listener), F_SETFL, O_NONBLOCK);
    }

    void run() {
        while (wait_for_work()) {
            hear_host();  // Before `admit`, so that a host that has just left does not keep the next one out.
            admit();
            refuse_others();
            for (int i = 0; i < kBytesPerTurn && !board_.asleep(); i++) board_.run_one_byte();
            answer_host();
        }
    }

  private:
    Board& board_;
    int host_, listener_;
    std::string notice_;
    std::vector<int> refused_;
    uint8_t bytes_[4096];

    static bool ended(ssize_t count) { return count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR); }

    bool wait_for_work() {
        short events = POLLIN | (board_.output.empty() ? 0 : POLLOUT);
        std::vector<pollfd> watched{{STDIN_FILENO, POLLIN, 0}, {host_, events, 0}, {listener_, POLLIN, 0}};
        for (int other : refused_) watched.push_back({other, POLLIN, 0});
        poll(watched.data(), watched.size(), board_.asleep() ? -1 : 0);
        return !watched[0].revents;
    }

    void hear_host() {
        while (host_ >= 0 && board_.input.size() < kMostQueued) {
            ssize_t count = read(host_, bytes_, sizeof bytes_);
            if (ended(count)) {
                close(host_);
                host_ = -1;
            }
            if (count <= 0) return;
            board_.input.insert(board_.input.end(), bytes_, bytes_ + count);
        }
    }

    void answer_host() {
        // Like a real line, it loses what nobody listens to.
        if (host_ < 0 || board_.output.size() > kMostQueued) board_.output.clear();
        if (board_.output.empty()) return;
        ssize_t count = write(host_, board_.output.data(), board_.output.size());
        if (count > 0) board_.output.erase(0, count);
    }

    void admit() {
        int caller = listener_ < 0 ? -1 : accept(listener_, nullptr, nullptr), on = 1;
        if (caller < 0) return;
        fcntl(caller, F_SETFL, O_NONBLOCK);
        setsockopt(caller, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
        if (host_ < 0) host_ = caller;
        else refused_.push_back(caller);
    }

    // The notice waits until the caller speaks, since pyserial discards what arrives while it opens a port.
    void refuse_others() {
        auto gone = [this](int other) {
            ssize_t count = read(other, bytes_, sizeof bytes_);
            if (count > 0) count = write(other, notice_.data(), notice_.size());
            if (!ended(count)) return false;
            close(other);
            return true;
        };
        refused_.erase(std::remove_if(refused_.begin(), refused_.end(), gone), refused_.end());
    }
};

// Each step is followed by the bytes to queue, and answered by a count and the bytes that the design sent.
struct Step {
    double clocks_per_bit;
    uint32_t byte_times, queued_bytes, reset, unused;
};

void run_in_lockstep(Board& board) {
    for (Step step; fread(&step, sizeof step, 1, stdin) == 1;) {
        for (uint32_t i = 0; i < step.queued_bytes; i++) board.input.push_back(getchar());
        if (step.reset) board.reset();
        board.clocks_per_bit = step.clocks_per_bit;
        for (uint32_t i = 0; i < step.byte_times && !board.asleep(); i++) board.run_one_byte();
        uint32_t count = board.output.size();
        fwrite(&count, sizeof count, 1, stdout);
        fwrite(board.output.data(), 1, count, stdout);
        fflush(stdout);
        board.output.clear();
    }
}

}  // namespace

int main(int argc, char** argv) {
    if (argc < 3) return EXIT_FAILURE;
    signal(SIGPIPE, SIG_IGN);
    Verilated::defaultContextp()->threads(1);
    std::string mode = argv[1];
    Board board(atof(argv[2]));
    if (mode == "lockstep") run_in_lockstep(board);
    else if (mode == "pty" && argc == 4) Server(board, atoi(argv[3]), -1, "").run();
    else if (mode == "socket" && argc == 5) Server(board, -1, atoi(argv[3]), argv[4]).run();
    else return EXIT_FAILURE;
}
