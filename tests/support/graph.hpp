// CUDA graphs of a real GPU.
#pragma once

#include "support/harness.hpp"

namespace test {

using fc::check_cuda;

class Graph {
 public:
  template <class Work>
  Graph(cudaStream_t stream, Work work) : stream_(stream) {
    cudaGraph_t graph = capture(work);
    check_cuda(cudaGraphGetNodes(graph, nullptr, &nodes), "cudaGraphGetNodes");
    check_cuda(cudaGraphInstantiateWithFlags(&executable_, graph, 0),
               "cudaGraphInstantiateWithFlags");
    cudaGraphDestroy(graph);
  }
  ~Graph() { cudaGraphExecDestroy(executable_); }

  void launch() const { check_cuda(cudaGraphLaunch(executable_, stream_), "cudaGraphLaunch"); }

  void replay() const {
    launch();
    check_cuda(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
  }

  /// Gives the executable the parameters of a new capture.
  template <class Work>
  void update(Work work) {
    cudaGraph_t graph = capture(work);
#if CUDART_VERSION >= 12000
    cudaGraphExecUpdateResultInfo outcome{};
    check_cuda(cudaGraphExecUpdate(executable_, graph, &outcome), "cudaGraphExecUpdate");
#else
    cudaGraphNode_t node = nullptr;
    cudaGraphExecUpdateResult outcome{};
    check_cuda(cudaGraphExecUpdate(executable_, graph, &node, &outcome), "cudaGraphExecUpdate");
#endif
    cudaGraphDestroy(graph);
  }

  std::size_t nodes = 0;

 private:
  template <class Work>
  cudaGraph_t capture(Work work) const {
    cudaGraph_t graph = nullptr;
    check_cuda(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal),
               "cudaStreamBeginCapture");
    work();
    check_cuda(cudaStreamEndCapture(stream_, &graph), "cudaStreamEndCapture");
    return graph;
  }

  cudaStream_t stream_;
  cudaGraphExec_t executable_ = nullptr;
};

}  // namespace test
