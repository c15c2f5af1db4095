// CUDA graphs of a real GPU.
#pragma once

#include "support/harness.hpp"

namespace test {

using fc::check_cuda;

class Graph {
 public:
  template <class Work>
  Graph(cudaStream_t stream, Work work) : stream_(stream) {
    cudaGraph_t graph = nullptr;
    check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal),
               "cudaStreamBeginCapture");
    work();
    check_cuda(cudaStreamEndCapture(stream, &graph), "cudaStreamEndCapture");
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

  std::size_t nodes = 0;

 private:
  cudaStream_t stream_;
  cudaGraphExec_t executable_ = nullptr;
};

}  // namespace test
