//! An allocator that asks Linux for huge pages. The table, the network and the histories are read
//! at random, and with small pages most of those reads must first look up the page's address.
#![expect(unsafe_code, reason = "an allocator has no safe form")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::{c_int, c_void};

const HUGE_PAGE: usize = 2 << 20;
/// A smaller block would waste most of its page.
const LARGE: usize = HUGE_PAGE / 4;
const MADV_HUGEPAGE: c_int = 14;

unsafe extern "C" {
    fn madvise(start: *mut c_void, bytes: usize, advice: c_int) -> c_int;
}

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

struct HugePages;

/// A large block takes whole huge pages.
fn rounded(layout: Layout) -> Layout {
    match layout.align_to(HUGE_PAGE) {
        Ok(aligned) if layout.size() >= LARGE => aligned.pad_to_align(),
        _ => layout,
    }
}

// SAFETY: each block is the system's, is at least as large and as aligned as was asked for, and is
// given back with the layout that it was taken with.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let layout = rounded(layout);
        // SAFETY: the caller vouches that the size is not zero.
        let block = unsafe { System.alloc(layout) };
        if layout.size() >= LARGE && !block.is_null() {
            // SAFETY: the advice changes no content. If it is refused, the pages stay small.
            unsafe { madvise(block.cast(), layout.size(), MADV_HUGEPAGE) };
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller vouches that `alloc` returned the block for this layout.
        unsafe { System.dealloc(block, rounded(layout)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_that_grows_large_keeps_its_content_and_begins_a_page() {
        let mut block = vec![7_u8; LARGE - 1];
        block.push(8);
        assert_eq!(block.as_ptr().addr() % HUGE_PAGE, 0);
        assert_eq!(block[LARGE - 2..], [7, 8]);
    }
}
