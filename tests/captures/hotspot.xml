<?xml version='1.0' encoding='UTF-8'?>
<hotspot_log version='160 1' process='81' time_ms='1798554755909'>
<vm_version>
<name>
OpenJDK 64-Bit Server VM
</name>
<release>
25.0.3+9-LTS
</release>
<info>
OpenJDK 64-Bit Server VM (25.0.3+9-LTS) for linux-amd64 JRE (25.0.3+9-LTS), built on 2026-04-21T00:00:00Z with gcc 14.2.0
</info>
</vm_version>
<vm_arguments>
<args>
-Xbatch -XX:-TieredCompilation -XX:-UseOnStackReplacement -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints -XX:CompileCommand=quiet -XX:CompileCommand=compileonly,Split::large -XX:CompileCommand=print,Split::large -XX:CompileThreshold=20 -XX:+LogCompilation -XX:LogFile=hotspot.xml </args>
<command>
Split 1
</command>
<launcher>
SUN_STANDARD
</launcher>
<properties>
java.vm.specification.name=Java Virtual Machine Specification
java.vm.version=25.0.3+9-LTS
java.vm.name=OpenJDK 64-Bit Server VM
jdk.debug=release
sun.boot.library.path=/tmp/demo/jdk/lib
java.library.path=.:/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib
java.home=/tmp/demo/jdk
java.class.path=.
java.vm.info=mixed mode, sharing
java.vm.specification.vendor=Oracle Corporation
java.vm.specification.version=25
java.vm.vendor=Eclipse Adoptium
sun.java.command=Split 1
sun.java.launcher=SUN_STANDARD
</properties>
</vm_arguments>
<tty>
<writer thread='82'/>
<blob name='MethodHandlesAdapterBlob' total_size='4224'>
<sect index='1' capacity='4224' size='378' remaining='3846'/>
</blob>
<writer thread='96'/>
<thread_logfile thread='96' filename='/tmp/hs_c96_pid81.log'/>
<writer thread='82'/>
<nmethod compile_id='1' compile_kind='cnt' compiler='' entry='0x00007ff2e8494800' size='752' address='0x00007ff2e8494708' relocation_offset='197369752' insts_offset='248' stub_offset='720' method='jdk.internal.vm.Continuation enterSpecial (Ljdk/internal/vm/Continuation;ZZ)V' bytes='0' count='0' iicount='0' stamp='0.063'/>
<nmethod compile_id='2' compile_kind='cnt' compiler='' entry='0x00007ff2e8494500' size='448' address='0x00007ff2e8494408' relocation_offset='197369928' insts_offset='248' stub_offset='446' method='jdk.internal.vm.Continuation doYield ()I' bytes='0' count='0' iicount='0' stamp='0.063'/>
<task_queued compile_id='18' method='Split large (J)J' bytes='30' count='24' backedge_count='13800000' iicount='24' blocking='1' stamp='0.952' comment='tiered' hot_count='24'/>
<writer thread='96'/>

============================= C2-compiled nmethod ==============================
<nmethod compile_id='18' compiler='c2' entry='0x00007ff2e84ad080' size='568' address='0x00007ff2e84acf88' relocation_offset='-1212331176' insts_offset='248' stub_offset='536' scopes_data_offset='-1212331248' scopes_pcs_offset='-1212331472' dependencies_offset='-1212331480' oops_offset='560' metadata_offset='-1212331152' method='Split large (J)J' bytes='30' count='24' backedge_count='13800000' iicount='24' stamp='0.954'/>
<print_nmethod compile_id='18' compiler='c2' stamp='0.954'>
----------------------------------- Assembly -----------------------------------

Compiled method (c2) 954   18             Split::large (30 bytes)
 total in heap  [0x00007ff2e84acf88,0x00007ff2e84ad1c0] = 568
 main code      [0x00007ff2e84ad080,0x00007ff2e84ad1a0] = 288
 stub code      [0x00007ff2e84ad1a0,0x00007ff2e84ad1b8] = 24
 oops           [0x00007ff2e84ad1b8,0x00007ff2e84ad1c0] = 8
 mutable data [0x00007ff2a0081ae0,0x00007ff2a0081b00] = 32
 relocation     [0x00007ff2a0081ae0,0x00007ff2a0081af8] = 24
 metadata       [0x00007ff2a0081af8,0x00007ff2a0081b00] = 8
 immutable data [0x00007ff2a00819b0,0x00007ff2a0081ad8] = 296
 dependencies   [0x00007ff2a00819b0,0x00007ff2a00819b8] = 8
 scopes pcs     [0x00007ff2a00819b8,0x00007ff2a0081a98] = 224
 scopes data    [0x00007ff2a0081a98,0x00007ff2a0081ad8] = 64

[Disassembly]
--------------------------------------------------------------------------------
[Constant Pool (empty)]

--------------------------------------------------------------------------------

[Verified Entry Point]
  # {method} {0x00007ff2c0400560} &apos;large&apos; &apos;(J)J&apos; in &apos;Split&apos;
  # parm0:    rsi:rsi   = long
  #           [sp+0x20]  (sp of caller)
  0x00007ff2e84ad080:   sub    $0x18,%rsp
  0x00007ff2e84ad087:   mov    %rbp,0x10(%rsp)
  0x00007ff2e84ad08c:   cmpl   $0x0,0x20(%r15)
  0x00007ff2e84ad094:   jne    0x00007ff2e84ad194           ;*synchronization entry
                                                            ; - Split::large@-1 (line 9)
  0x00007ff2e84ad09a:   mov    %rsi,%r10
  0x00007ff2e84ad09d:   shr    $0x7,%r10
  0x00007ff2e84ad0a1:   xor    %rsi,%r10
  0x00007ff2e84ad0a4:   mov    $0xfa0,%ebx
  0x00007ff2e84ad0a9:   mov    $0x9e3779b1,%edi
  0x00007ff2e84ad0ae:   imul   %rdi,%r10                    ;*goto {reexecute=0 rethrow=0 return_oop=0}
                                                            ; - Split::large@25 (line 9)
  0x00007ff2e84ad0b2:   mov    $0x1,%r11d
  0x00007ff2e84ad0b8:   jmp    0x00007ff2e84ad12c
  0x00007ff2e84ad0ba:   nopw   0x0(%rax,%rax,1)
  0x00007ff2e84ad0c0:   mov    %r9d,%r11d                   ;*lload_0 {reexecute=0 rethrow=0 return_oop=0}
                                                            ; - Split::large@8 (line 9)
  0x00007ff2e84ad0c3:   movslq %r11d,%r8                    ;*i2l {reexecute=0 rethrow=0 return_oop=0}
                                                            ; - Split::large@19 (line 9)
  0x00007ff2e84ad0c6:   mov    %r10,%r9
  0x00007ff2e84ad0c9:   shr    $0x7,%r9
  0x00007ff2e84ad0cd:   xor    %r10,%r9
  0x00007ff2e84ad0d0:   imul   %rdi,%r9
  0x00007ff2e84ad0d4:   add    %r8,%r9
  0x00007ff2e84ad0d7:   mov    %r9,%r10
  0x00007ff2e84ad0da:   shr    $0x7,%r10
  0x00007ff2e84ad0de:   xor    %r9,%r10
  0x00007ff2e84ad0e1:   imul   %rdi,%r10
  0x00007ff2e84ad0e5:   lea    0x1(%r10,%r8,1),%r10
  0x00007ff2e84ad0ea:   mov    %r10,%r9
  0x00007ff2e84ad0ed:   shr    $0x7,%r9
  0x00007ff2e84ad0f1:   xor    %r10,%r9
  0x00007ff2e84ad0f4:   imul   %rdi,%r9
  0x00007ff2e84ad0f8:   lea    0x2(%r9,%r8,1),%r10
  0x00007ff2e84ad0fd:   mov    %r10,%r9
  0x00007ff2e84ad100:   shr    $0x7,%r9
  0x00007ff2e84ad104:   xor    %r10,%r9
  0x00007ff2e84ad107:   imul   %rdi,%r9
  0x00007ff2e84ad10b:   lea    0x3(%r9,%r8,1),%r10          ;*ladd {reexecute=0 rethrow=0 return_oop=0}
                                                            ; - Split::large@20 (line 9)
  0x00007ff2e84ad110:   lea    0x4(%r11),%r9d
  0x00007ff2e84ad114:   cmp    %ecx,%r9d
  0x00007ff2e84ad117:   jl     0x00007ff2e84ad0c0           ;*if_icmpge {reexecute=0 rethrow=0 return_oop=0}
                                                            ; - Split::large@5 (line 9)
  0x00007ff2e84ad119:   mov    0x30(%r15),%r8               ; ImmutableOopMap {}
                                                            ;*goto {reexecute=1 rethrow=0 return_oop=0}
                                                            ; - (reexecute) Split::large@25 (line 9)
  0x00007ff2e84ad11d:   test   %eax,(%r8)                   ;*goto {reexecute=0 rethrow=0 return_oop=0}
                                                            ; - Split::large@25 (line 9)
                                                            ;   {poll}
  0x00007ff2e84ad120:   cmp    $0x927bd,%r9d
  0x00007ff2e84ad127:   jge    0x00007ff2e84ad145
  0x00007ff2e84ad129:   mov    %r9d,%r11d
  0x00007ff2e84ad12c:   mov    $0x927bd,%ecx
  0x00007ff2e84ad131:   sub    %r11d,%ecx
  0x00007ff2e84ad134:   cmp    $0xfa0,%ecx
  0x00007ff2e84ad13a:   cmova  %ebx,%ecx
  0x00007ff2e84ad13d:   add    %r11d,%ecx
  0x00007ff2e84ad140:   jmp    0x00007ff2e84ad0c3
  0x00007ff2e84ad145:   add    $0x4,%r11d                   ;*lload_0 {reexecute=0 rethrow=0 return_oop=0}
                                                            ; - Split::large@8 (line 9)
  0x00007ff2e84ad149:   movslq %r11d,%r8
  0x00007ff2e84ad14c:   mov    %r10,%rax
  0x00007ff2e84ad14f:   shr    $0x7,%rax
  0x00007ff2e84ad153:   xor    %r10,%rax
  0x00007ff2e84ad156:   imul   %rdi,%rax
  0x00007ff2e84ad15a:   add    %r8,%rax                     ;*ladd {reexecute=0 rethrow=0 return_oop=0}
                                                            ; - Split::large@20 (line 9)
  0x00007ff2e84ad15d:   inc    %r11d                        ;*iinc {reexecute=0 rethrow=0 return_oop=0}
                                                            ; - Split::large@22 (line 9)
  0x00007ff2e84ad160:   cmp    $0x927c0,%r11d
  0x00007ff2e84ad167:   jge    0x00007ff2e84ad16e           ;*if_icmpge {reexecute=0 rethrow=0 return_oop=0}
                                                            ; - Split::large@5 (line 9)
  0x00007ff2e84ad169:   mov    %rax,%r10
  0x00007ff2e84ad16c:   jmp    0x00007ff2e84ad149
  0x00007ff2e84ad16e:   add    $0x10,%rsp
  0x00007ff2e84ad172:   pop    %rbp
  0x00007ff2e84ad173:   cmp    0x28(%r15),%rsp              ;   {poll_return}
  0x00007ff2e84ad177:   ja     0x00007ff2e84ad17e
  0x00007ff2e84ad17d:   ret
  0x00007ff2e84ad17e:   movabs $0x7ff2e84ad173,%r10         ;   {internal_word}
  0x00007ff2e84ad188:   mov    %r10,0x538(%r15)
  0x00007ff2e84ad18f:   jmp    0x00007ff2e8450860           ;   {runtime_call SafepointBlob}
  0x00007ff2e84ad194:   call   Stub::method_entry_barrier   ;   {runtime_call Stub::method_entry_barrier}
  0x00007ff2e84ad199:   jmp    0x00007ff2e84ad09a
  0x00007ff2e84ad19e:   hlt
  0x00007ff2e84ad19f:   hlt
[Exception Handler]
  0x00007ff2e84ad1a0:   jmp    0x00007ff2e848aae0           ;   {runtime_call ExceptionBlob}
[Deopt Handler Code]
  0x00007ff2e84ad1a5:   call   0x00007ff2e84ad1aa
  0x00007ff2e84ad1aa:   subq   $0x5,(%rsp)
  0x00007ff2e84ad1af:   jmp    0x00007ff2e8450b60           ;   {runtime_call DeoptimizationBlob}
  0x00007ff2e84ad1b4:   hlt
  0x00007ff2e84ad1b5:   hlt
  0x00007ff2e84ad1b6:   hlt
  0x00007ff2e84ad1b7:   hlt
--------------------------------------------------------------------------------
[/Disassembly]
</print_nmethod>
<writer thread='82'/>
------------------------------------------------------------------------
static Split::large(J)J
  interpreter_invocation_count:          24
  invocation_counter:                    24
  backedge_counter:                14400000
  decompile_count:                        0
  mdo size: 320 bytes

   0 iconst_0
   1 istore_2
   2 iload_2
   3 ldc 600000
   5 if_icmpge 28
  0    bci: 5    BranchData         taken(21) displacement(56)
                                    not taken(12600000)
   8 lload_0
   9 lload_0
  10 bipush 7
  12 lushr
  13 lxor
  14 ldc2_w 2654435761
  17 lmul
  18 iload_2
  19 i2l
  20 ladd
  21 lstore_0
  22 iinc #2 1
  25 goto 2
  32   bci: 25   JumpData           taken(12600000) displacement(-32)
  28 lload_0
  29 lreturn
------------------------------------------------------------------------
Total MDO size: 320 bytes
<writer thread='90'/>
<destroy_vm stamp='2.334'/>
<tty_done stamp='2.334'/>
</tty>
<compilation_log thread='96'>
<start_compile_thread name='C2 CompilerThread0' thread='96' process='81' stamp='0.045'/>
<task compile_id='18' method='Split large (J)J' bytes='30' count='24' backedge_count='13800000' iicount='24' blocking='1' stamp='0.952'>
<type id='1211' name='long'/>
<klass id='1386' name='Split' flags='1'/>
<method id='1387' holder='1386' name='large' return='1211' arguments='1211' flags='8' bytes='30' iicount='24'/>
<parse method='1387' uses='24.000000' stamp='0.952'>
<dependency type='evol_method' x0='1387'/>
<bc code='162' bci='5'/>
<branch target_bci='28' taken='24' not_taken='14400000' cnt='14400024.000000' prob='                0.00'/>
<uncommon_trap bci='5' reason='predicate' action='maybe_recompile' debug_id='0'/>
<uncommon_trap bci='5' reason='profile_predicate' action='maybe_recompile' debug_id='0'/>
<uncommon_trap bci='5' reason='auto_vectorization_check' action='maybe_recompile' debug_id='0'/>
<uncommon_trap bci='5' reason='loop_limit_check' action='maybe_recompile' debug_id='0'/>
<bc code='162' bci='5'/>
<branch target_bci='28' taken='24' not_taken='14400000' cnt='14400000.000000' prob='                0.00'/>
<parse_done nodes='111' live='106' memory='19648' stamp='0.952'/>
</parse>
<loop_tree>
<loop idx='120' >
<loop idx='193' >
</loop>
</loop>
</loop_tree>
<loop_tree>
<loop idx='120' >
<loop idx='228' inner_loop='1' >
</loop>
</loop>
<loop idx='135' inner_loop='1' >
</loop>
</loop_tree>
<loop_tree>
<loop idx='120' >
<loop idx='228' inner_loop='1' >
</loop>
</loop>
<loop idx='135' inner_loop='1' >
</loop>
</loop_tree>
<loop_tree>
<loop idx='120' >
<loop idx='228' inner_loop='1' >
</loop>
</loop>
<loop idx='135' inner_loop='1' >
</loop>
</loop_tree>
<regalloc attempts='0' success='1'/>
<dependency type='evol_method' x0='1387'/>
<code_cache total_blobs='338' nmethods='18' adapters='262' free_code_cache='49629568'/>
<task_done success='1' nmsize='312' count='24' backedge_count='13800000' stamp='0.956'/>
</task>
</compilation_log>
<hotspot_log_done stamp='2.334'/>
</hotspot_log>
