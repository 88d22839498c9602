; passes: optimize
; The callee throws from a plain call, or from an invoke whose pad only cleans up and resumes. Inlined at an invoke, the call must
; become an invoke, the pad must gain the caller's catch clause, the resume must reach the handler, and the handler's phi needs every new edge.
@cleaned = global i32 0
@_ZTIi = external constant ptr
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
declare i32 @__gxx_personality_v0(...)
define void @raise(i1 %now) noinline {
entry:
  br i1 %now, label %throw, label %quiet
throw:
  %e = call ptr @__cxa_allocate_exception(i64 4)
  store i32 0, ptr %e
  call void @__cxa_throw(ptr %e, ptr @_ZTIi, ptr null)
  unreachable
quiet:
  ret void
}
define internal void @work(i1 %early, i1 %late) alwaysinline personality ptr @__gxx_personality_v0 {
entry:
  call void @raise(i1 %early)
  invoke void @raise(i1 %late) to label %ok unwind label %clean
ok:
  ret void
clean:
  %pad = landingpad { ptr, i32 } cleanup
  store i32 100, ptr @cleaned
  resume { ptr, i32 } %pad
}
define i32 @try(i1 %early, i1 %late) noinline personality ptr @__gxx_personality_v0 {
entry:
  store i32 0, ptr @cleaned
  invoke void @raise(i1 false) to label %next unwind label %catch
next:
  invoke void @work(i1 %early, i1 %late) to label %fine unwind label %catch
fine:
  ret i32 0
catch:
  %stage = phi i32 [ 1, %entry ], [ 2, %next ]
  %caught = landingpad { ptr, i32 } catch ptr null
  %e = extractvalue { ptr, i32 } %caught, 0
  %p = call ptr @__cxa_begin_catch(ptr %e)
  call void @__cxa_end_catch()
  %c = load i32, ptr @cleaned
  %r = add i32 %c, %stage
  ret i32 %r
}
define i32 @main() {
  %got0 = call i32 @try(i1 false, i1 false)
  %bad0 = icmp ne i32 %got0, 0
  %bit0 = select i1 %bad0, i32 1, i32 0
  %got1 = call i32 @try(i1 true, i1 false)
  %bad1 = icmp ne i32 %got1, 2
  %bit1 = select i1 %bad1, i32 2, i32 0
  %all1 = or i32 %bit0, %bit1
  %got2 = call i32 @try(i1 false, i1 true)
  %bad2 = icmp ne i32 %got2, 102
  %bit2 = select i1 %bad2, i32 4, i32 0
  %all2 = or i32 %all1, %bit2
  ret i32 %all2
}
