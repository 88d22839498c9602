//! Functions of any size, as LLVM IR, on which a careless simplifier or jump threader is quadratic.
//!
//! Each takes about how many instructions to write. The tests of scale use them too.

fn function(count: usize, part: impl Fn(usize, usize) -> String) -> String {
    let body = String::from_iter((0..count).map(|i| part(i, i + 1)));
    format!(
        "declare void @use(i32)\ndeclare i32 @get()
         define i32 @f(i32 %v0, i1 %c) {{\nentry: br label %b0\n{body}b{count}: ret i32 %v0\n}}\n"
    )
}

/// Each compare of one value adds a fact about it, and none decides another.
pub fn compares(size: usize) -> String {
    function(size / 4, |i, next| {
        format!(
            "b{i}: %c{i} = icmp eq i32 %v0, {i}\nbr i1 %c{i}, label %r{i}, label %b{next}
             r{i}: call void @use(i32 %v0)\nret i32 0\n"
        )
    })
}

/// Diamonds that all branch on one condition.
pub fn ladder(size: usize) -> String {
    function(size / 5, |i, next| {
        format!(
            "b{i}: br i1 %c, label %l{i}, label %r{i}
             l{i}: call void @use(i32 1)\nbr label %b{next}
             r{i}: call void @use(i32 2)\nbr label %b{next}\n"
        )
    })
}

/// Each part sets a tag on two paths, joins them, and branches on the tag.
pub fn tags(size: usize) -> String {
    function(size / 9, |i, next| {
        format!(
            "b{i}: %g{i} = call i32 @get()\n%c{i} = icmp eq i32 %g{i}, 0
             br i1 %c{i}, label %l{i}, label %m{i}
             l{i}: call void @use(i32 1)\nbr label %m{i}
             m{i}: %t{i} = phi i1 [true, %l{i}], [false, %b{i}]
             br i1 %t{i}, label %u{i}, label %b{next}
             u{i}: call void @use(i32 2)\nbr label %b{next}\n"
        )
    })
}

/// Each sum adds three to the one before it, in one block.
pub fn sums(size: usize) -> String {
    let sums = String::from_iter((0..size).map(|i| format!("%v{} = add i32 %v{i}, 3\n", i + 1)));
    function(1, |_, _| format!("b0: {sums}call void @use(i32 %v{size})\nbr label %b1\n"))
}
