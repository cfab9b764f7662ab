#nullable enable
using System;
using System.Linq;

namespace Keel.Bench
{
    /// <summary>
    /// Keel from C# beside plain C#, on the runtime that runs it. With <c>--check</c>, a missed goal fails.
    /// </summary>
    internal static class Program
    {
        private static int Main(string[] arguments)
        {
            // The peers have one thread, so Keel gets one too.
            KeelLibrary.SetThreadLimit(1);
            var report = new Report(Type.GetType("Mono.Runtime") is null ? "C# on .NET" : "C# on Mono");
            MachineBench.Run(report);
            PathBench.Run(report);
            FrameBench.Run(report);
            return arguments.Contains("--check") && report.HasMissed ? 1 : 0;
        }
    }
}
