#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Keel.Native;
using static Keel.Native.NativeMethods;

namespace Keel.Tests
{
    internal static unsafe class PackageTests
    {
        /// <summary>Prints the size of each struct and the offset of each field, for a C compiler to check.</summary>
        public static void PrintLayouts()
        {
            foreach (Type type in typeof(KeelStep).Assembly.GetTypes()
                .Where(type => type.IsValueType && !type.IsNested && type.Namespace == "Keel.Native"))
            {
                Console.WriteLine(
                    $"_Static_assert(sizeof({type.Name}) == {Marshal.SizeOf(type)}, \"C# has another size\");");
                foreach (FieldInfo field in type.GetFields())
                {
                    Console.WriteLine(
                        $"_Static_assert(offsetof({type.Name}, {field.Name}) == {Marshal.OffsetOf(type, field.Name)}, \"C# has another offset\");");
                }
            }
        }

        [Test]
        public static void PublicStructsThatTheLibraryFillsLieAsItsOwn()
        {
            static string Offsets(Type type) => string.Join(" ", type
                .GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic)
                .Select(field => Marshal.OffsetOf(type, field.Name)));

            Expect.Equal(
                (sizeof(KeelEvent), Offsets(typeof(KeelEvent))), (sizeof(GameEvent), Offsets(typeof(GameEvent))));
            Expect.Equal((sizeof(KeelStateChange), Offsets(typeof(KeelStateChange))),
                (sizeof(StateChange), Offsets(typeof(StateChange))));
            Expect.Equal(
                (sizeof(KeelRandom), 8, 8), (sizeof(SeededRandom), sizeof(Fixed), sizeof(Keel.Unity.ProvinceState)));
        }

        [Test]
        public static void EachAssemblyDefinitionAllowsWhatItsCodeUses()
        {
            string[] definitions = Directory.GetFiles("bindings/unity", "*.asmdef", SearchOption.AllDirectories);
            Expect.That(definitions.Length >= 6);
            foreach (string path in definitions)
            {
                (string name, string json) = (Path.GetFileNameWithoutExtension(path), Regex.Replace(File.ReadAllText(path), @"\s", ""));
                string[] used = Assembly.Load(name).GetReferencedAssemblies().Select(reference => reference.Name)
                    .ToArray();
                bool isUnsafe = Directory.GetFiles(Path.GetDirectoryName(path), "*.cs", SearchOption.AllDirectories)
                    .Any(file => File.ReadAllText(file).Contains(" unsafe "));
                Expect.Holds($"\"name\":\"{name}\"", json);
                Expect.Items("", used.Where(
                    other => other.StartsWith("Keel", StringComparison.Ordinal) && !json.Contains($"\"{other}\"")));
                Expect.Equal((name, isUnsafe), (name, json.Contains("\"allowUnsafeCode\":true")));
                Expect.That(!used.Contains("UnityEngine") || !json.Contains("\"noEngineReferences\":true"));
                Expect.That(!used.Contains("UnityEditor") || json.Contains("\"includePlatforms\":[\"Editor\"]"));
                // On Windows it would be taken for the library, keel.dll.
                Expect.That(!name.Equals("Keel", StringComparison.OrdinalIgnoreCase));
            }
        }

        [Test]
        public static void NoTypeHasANamesakeInTheUsualUsings()
        {
            static string[] NamesIn(params Type[] neighbours) => neighbours
                .SelectMany(one => one.Assembly.GetExportedTypes().Where(type => type.Namespace == one.Namespace))
                .Where(type => !type.IsNested).Select(type => type.Name).ToArray();

            string[] own = NamesIn(typeof(Being), typeof(Keel.Unity.KeelData), typeof(Keel.Unity.Editor.KeelTools));
            string[] taken = NamesIn(typeof(Type), typeof(List<>), typeof(File), typeof(Enumerable), typeof(Assembly),
                typeof(System.Threading.Tasks.Task), typeof(UnityEngine.Debug), typeof(UnityEditor.AssetDatabase));
            Expect.That(own.Contains(nameof(Table)) && taken.Contains(nameof(Random)));
            Expect.Items("", own.Intersect(taken));
        }

        [Test]
        public static void EveryStatusHasAName()
        {
            IEnumerable<FieldInfo> errors = typeof(NativeMethods)
                .GetFields(BindingFlags.Static | BindingFlags.NonPublic)
                .Where(constant => constant.Name.StartsWith("KEEL_ERROR_", StringComparison.Ordinal)
                    || constant.Name == nameof(KEEL_OK));
            Expect.Items(string.Join(" ", Enum.GetValues(typeof(KeelStatus)).Cast<int>()),
                errors.Select(constant => (int)constant.GetValue(null)).OrderBy(number => number));
        }
    }
}
