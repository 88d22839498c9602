; passes: simplify-cfg
; Rule: no convergent operation may precede the loop intrinsic in its block. That still holds once the loop's
; back edge has folded away, as for `do { } while (false)`.
; Right: valid IR. %body is not merged into a block that has a convergent call.
define void @f() convergent {
entry:
  %outer = call token @llvm.experimental.convergence.entry()
  br label %body
body:
  %heart = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
  call void @wave() [ "convergencectrl"(token %heart) ]
  br i1 false, label %body, label %done
done:
  ret void
}
declare void @wave() convergent
