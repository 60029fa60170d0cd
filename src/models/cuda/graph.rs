//! CUDA graphs: work of a fixed shape, launched as one.

use std::ffi::{CStr, c_char};

use super::Gpu;

/// Work that reads and writes the same tensors at every call. On a GPU, the first call records it for the rest.
pub struct Recorded<T> {
    graph: Option<(Graph, T)>,
    eager: Option<T>,
}

impl<T> Default for Recorded<T> {
    fn default() -> Self {
        Self { graph: None, eager: None }
    }
}

impl<T> Recorded<T> {
    /// The next call overwrites the result.
    pub fn run(&mut self, gpu: Option<&Gpu>, mut work: impl FnMut() -> T) -> &T {
        match &mut self.graph {
            Some((graph, result)) => {
                graph.call(gamma_graph_replay);
                self.eager = None;
                result
            }
            unrecorded => {
                // This also compiles the kernels and plans the attention, which no recording may do.
                let result = self.eager.insert(work());
                *unrecorded = gpu.is_some().then(|| Graph::record(work));
                result
            }
        }
    }

    pub fn last(&self) -> Option<&T> {
        self.eager.as_ref().or(self.graph.as_ref().map(|(_, result)| result))
    }
}

/// Room for an `at::cuda::CUDAGraph`, which takes about 130 bytes.
#[repr(align(16))]
struct Storage(#[expect(dead_code)] [u8; 1024]);

struct Graph(Box<Storage>);

unsafe extern "C" {
    fn gamma_graph_construct(graph: *mut u8) -> *const c_char;
    fn gamma_graph_begin(graph: *mut u8) -> *const c_char;
    fn gamma_graph_end(graph: *mut u8) -> *const c_char;
    fn gamma_graph_replay(graph: *mut u8) -> *const c_char;
    fn gamma_graph_destroy(graph: *mut u8) -> *const c_char;
}

type Method = unsafe extern "C" fn(*mut u8) -> *const c_char;

impl Graph {
    /// Nothing that `work` launches is run.
    fn record<T>(work: impl FnOnce() -> T) -> (Self, T) {
        let mut storage = Box::new(Storage([0; 1024]));
        call(gamma_graph_construct, &mut storage);
        let mut graph = Self(storage);
        graph.call(gamma_graph_begin);
        let result = work();
        graph.call(gamma_graph_end);
        (graph, result)
    }

    fn call(&mut self, method: Method) {
        call(method, &mut self.0);
    }
}

/// Panics on a fault, as every other call into libtorch does.
fn call(method: Method, storage: &mut Storage) {
    // SAFETY: the storage is constructed first, and its box never moves it. An error is a C string of this thread's.
    let error = unsafe { method((&raw mut *storage).cast()).as_ref().map(|error| CStr::from_ptr(error)) };
    assert!(error.is_none(), "a CUDA graph failed: {error:?}");
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: it was constructed, and is not used again.
        unsafe { gamma_graph_destroy((&raw mut *self.0).cast()) };
    }
}
