#nullable enable
using System;
using System.Linq;

namespace Keel.Bench
{
    /// <summary>
    /// Keel from C# beside plain C#, on the runtime that runs it. The first argument names the part, and the second
    /// is the large campaign's folder. With <c>--check</c>, a missed goal fails.
    /// </summary>
    internal static class Program
    {
        private static int Main(string[] arguments)
        {
            // The peers have one thread, so Keel gets one too.
            KeelLibrary.SetThreadLimit(1);
            bool isMono = Type.GetType("Mono.Runtime") is not null;
            var report = new Report(isMono ? "C# on Mono" : "C# on .NET", isMono);
            switch (arguments[0])
            {
                case "rules":
                    RulesBench.Run(report);
                    break;
                case "games":
                    ColonyBench.Run(report);
                    CrownsBench.Run(report, arguments[1]);
                    break;
                default:
                    MachineBench.Run(report);
                    PathBench.Run(report);
                    FrameBench.Run(report);
                    break;
            }
            return arguments.Contains("--check") && report.HasMissed ? 1 : 0;
        }
    }
}
