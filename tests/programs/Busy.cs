using System;
using System.Collections.Generic;
using System.Reflection.Emit;
using System.Threading;

namespace Shop {
    class Mortal { ~Mortal() { Busy.Sink++; } }

    class SlowStart {
        public static readonly int Value = Wait();
        static int Wait() { Thread.Sleep(1000); return 1; }
    }

    /// What a runtime does besides running plain methods. Usage: Busy MODE.
    static class Busy {
        public static long Sink;

        static void FailToCompile() {
            var method = new DynamicMethod("Broken", typeof(void), Type.EmptyTypes);
            var il = method.GetILGenerator();
            il.Emit(OpCodes.Pop);
            il.Emit(OpCodes.Ret);
            try { method.Invoke(null, null); } catch (Exception error) { Console.WriteLine(error.GetType().Name); }
        }

        static void Allocate() { for (int i = 0; i < 100; i++) new Mortal(); }

        static int Twice(int x, string unused) { return 2 * x; }

        static int ReadSlowValue() { return SlowStart.Value; }

        static void UseLibrary() {
            var words = new Dictionary<string, int>();
            for (int i = 0; i < 1000; i++) words["word number " + i] = i;
            var keys = new List<string>(words.Keys);
            for (int round = 0; round < 6000; round++) foreach (var key in keys) Sink += words[key];
        }

        static void Churn() {
            var kept = new object[400000];
            for (int i = 0; i < 12000000; i++) kept[i % kept.Length] = new int[8];
        }

        static void ServeLines() {
            Console.WriteLine("ready");
            for (string line; (line = Console.ReadLine()) != null;) {
                if (line == "fail") FailToCompile();
                if (line == "compile") Console.WriteLine(new Func<int, string, int>(Twice)(1, null));
                if (line == "collect") { GC.Collect(); Console.WriteLine("collected"); }
            }
        }

        static int Main(string[] args) {
            if (args[0] == "events") {
                FailToCompile();
                var thread = new Thread(Allocate);
                thread.Start();
                thread.Join();
                GC.Collect();
                GC.WaitForPendingFinalizers();
                Sink += new Func<int, string, int>(Twice)(1, null);
            }
            if (args[0] == "library") {
                var thread = new Thread(UseLibrary) { Name = "a worker with a long name" };
                thread.Start();
                thread.Join();
            }
            if (args[0] == "constructor") Sink += new Func<int>(ReadSlowValue)();
            if (args[0] == "wait") ServeLines();
            if (args[0] == "churn") Churn();
            return args[0] == "fail" ? 7 : 0;
        }
    }
}
