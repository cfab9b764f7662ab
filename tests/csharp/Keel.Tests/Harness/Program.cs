#nullable enable
using System;
using System.Globalization;
using System.Linq;
using System.Reflection;

namespace Keel.Tests
{
    /// <summary>Marks a static method that the program runs.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class TestAttribute : Attribute
    {
    }

    /// <summary>
    /// Runs every test, from the repository's root: <c>Keel.Tests CULTURE EMPTY_FOLDER [PART_OF_A_NAME]</c>.
    /// </summary>
    internal static class Program
    {
        private static int Main(string[] arguments)
        {
            if (arguments.FirstOrDefault() == "--layouts")
            {
                PackageTests.PrintLayouts();
                return 0;
            }
            if (arguments.FirstOrDefault() == "--api")
            {
                ApiListing.Print();
                return 0;
            }
            if (arguments.FirstOrDefault() == "--join")
            {
                MatchTests.PlayWithServer(int.Parse(arguments[1], CultureInfo.InvariantCulture));
                return 0;
            }
            CultureInfo.DefaultThreadCurrentCulture = CultureInfo.CurrentCulture = new CultureInfo(arguments[0]);
            Fixtures.Scratch = arguments[1];
            MethodInfo[] tests = typeof(Program).Assembly.GetTypes()
                .SelectMany(type => type.GetMethods(BindingFlags.Static | BindingFlags.Public))
                .Where(test => test.IsDefined(typeof(TestAttribute))
                    && NameOf(test).Contains(arguments.ElementAtOrDefault(2) ?? ""))
                .OrderBy(NameOf, StringComparer.Ordinal)
                .ToArray();
            int failed = tests.Count(test => !Passes(test));
            string runtime = Type.GetType("Mono.Runtime") is null ? ".NET" : "Mono";
            Console.WriteLine($"{runtime}, {arguments[0]}: {tests.Length - failed} passed, {failed} failed");
            return failed == 0 && tests.Length > 0 ? 0 : 1;
        }

        private static string NameOf(MethodInfo test) => $"{test.DeclaringType.Name}.{test.Name}";

        private static bool Passes(MethodInfo test)
        {
            Fixtures.Log.Clear();
            KeelLog.Handler = (level, message, _) => Fixtures.Log.Add($"{level}: {message}");
            try
            {
                test.Invoke(null, null);
                // A pass swallows exceptions, those of checks among them, so a test must own up to each.
                Expect.Equal("",
                    string.Join("\n", Fixtures.Log.Where(line => line.StartsWith("Error", StringComparison.Ordinal))));
                return true;
            }
            catch (Exception failure)
            {
                Console.WriteLine($"FAILED {NameOf(test)}: {failure.InnerException ?? failure}");
                return false;
            }
            finally
            {
                LiveObjects.DisposeAll();
            }
        }
    }
}
