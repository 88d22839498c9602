//! Counts heap use, but only while asked to, so that timings do not pay for the counting.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicUsize};

/// What some work did to the heap. Bytes are those asked for, whether or not they were touched.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub allocations: usize,
    pub peak_bytes: usize,
    /// Still allocated at the end, and so held by the result.
    pub kept_bytes: usize,
}

/// Runs `work` on this thread, while no other allocates.
pub fn measure<T>(work: impl FnOnce() -> T) -> (T, Usage) {
    ALLOCATIONS.store(0, Relaxed);
    BYTES.store(0, Relaxed);
    PEAK.store(0, Relaxed);
    IS_COUNTING.store(true, Relaxed);
    let result = std::hint::black_box(work());
    IS_COUNTING.store(false, Relaxed);
    let bytes = |counter: &AtomicIsize| counter.load(Relaxed).max(0) as usize;
    let usage = Usage {
        allocations: ALLOCATIONS.load(Relaxed),
        peak_bytes: bytes(&PEAK),
        kept_bytes: bytes(&BYTES),
    };
    (result, usage)
}

/// Hands the free heap back to the system, so that the next work pays for fresh pages.
///
/// Left alone, glibc keeps up to 64 MiB. A small run then reuses warm pages while a large one does
/// not, and their ratio shows the allocator rather than the algorithm.
pub fn release_free_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code, reason = "the standard library has no such call")]
    {
        // SAFETY: this is glibc's signature, and the call has no preconditions.
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}

static IS_COUNTING: AtomicBool = AtomicBool::new(false);
static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
static BYTES: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);

#[inline]
fn count(old_size: usize, new_size: usize) {
    if IS_COUNTING.load(Relaxed) {
        let change = new_size as isize - old_size as isize;
        ALLOCATIONS.fetch_add(usize::from(new_size > 0), Relaxed);
        PEAK.fetch_max(BYTES.fetch_add(change, Relaxed) + change, Relaxed);
    }
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to the system allocator unchanged.
#[allow(unsafe_code, reason = "an allocator cannot be written without it")]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        count(layout.size(), new_size);
        unsafe { System.realloc(pointer, layout, new_size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(layout.size(), 0);
        unsafe { System.dealloc(pointer, layout) }
    }
}
