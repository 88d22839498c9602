; passes: from-ssa
; llvm: 14
; may-refuse
; Rule: a slot with accesses on both sides of a suspend moves into the coroutine's frame, which %clean has
; freed. LLVM 14 does not know `!coro.outside.frame`.
; Right: main still returns 0, or the function is refused.
target triple = "x86_64-unknown-linux-gnu"
declare i8* @mmap(i8*, i64, i32, i32, i32, i64)
declare i32 @munmap(i8*, i64)
declare token @llvm.coro.id(i32, i8*, i8*, i8*)
declare i8* @llvm.coro.begin(token, i8*)
declare i8 @llvm.coro.suspend(token, i1)
declare i8* @llvm.coro.free(token, i8*)
declare i1 @llvm.coro.end(i8*, i1)
declare void @llvm.coro.destroy(i8*)
define i8* @f(i1 %ready) "coroutine.presplit"="0" {
entry:
  %id = call token @llvm.coro.id(i32 0, i8* null, i8* null, i8* null)
  %mem = call i8* @mmap(i8* null, i64 4096, i32 3, i32 34, i32 -1, i64 0)
  %h = call i8* @llvm.coro.begin(token %id, i8* %mem)
  br i1 %ready, label %out, label %wait
wait:
  %s = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s, label %out [ i8 0, label %clean  i8 1, label %clean ]
clean:
  %m = call i8* @llvm.coro.free(token %id, i8* %h)
  %e = call i32 @munmap(i8* %m, i64 4096)
  br label %out
out:
  %r = phi i8* [ null, %entry ], [ %h, %wait ], [ null, %clean ]
  %x = call i1 @llvm.coro.end(i8* %h, i1 false)
  ret i8* %r
}
define i32 @main() {
  %h = call i8* @f(i1 false)
  call void @llvm.coro.destroy(i8* %h)
  ret i32 0
}
