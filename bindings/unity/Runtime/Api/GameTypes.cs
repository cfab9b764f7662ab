#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text.RegularExpressions;

namespace Keel
{
    /// <summary>
    /// Finds the game's own types. The Unity editor loads tests beside the game, and their subsystems, aspects and
    /// tools must not join it.
    /// </summary>
    internal static class GameTypes
    {
        private const string NUnit = "nunit.framework";

        private const BindingFlags Declared = BindingFlags.Instance | BindingFlags.Static | BindingFlags.Public
            | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

        private static readonly Regex TestName = new(
            @"(Test|Tests|Testing|Specs|EditMode|PlayMode)(?![a-z])|(?<![A-Za-z])tests?(?![a-z])",
            RegexOptions.CultureInvariant);

        /// <summary>The concrete types of some assemblies, or of every loaded one that uses Keel, by name.</summary>
        public static IEnumerable<Type> All(params Assembly[] assemblies) =>
            (assemblies.Length > 0 ? assemblies.SelectMany(TypesOf) : LoadedUsers().SelectMany(TypesButTests))
            .Where(type => !type.IsAbstract && !type.ContainsGenericParameters)
            .OrderBy(type => type.FullName, StringComparer.Ordinal);

        /// <summary>The assemblies that are in use.</summary>
        public static IEnumerable<Assembly> Loaded() =>
#if UNITY_6000_4_OR_NEWER
            // The domain's own list may still hold the code from before a reload.
            UnityEngine.Assemblies.CurrentAssemblies.GetLoadedAssemblies()
#else
            AppDomain.CurrentDomain.GetAssemblies()
#endif
            .Where(assembly => !assembly.IsDynamic);

        /// <summary>
        /// The assemblies that refer to Keel, or to one that does: a class that only derives from another assembly's
        /// subsystem leaves no reference to Keel in its own. Those that hold only tests are left out.
        /// </summary>
        public static HashSet<string> Users(ILookup<string, string> referrers)
        {
            // NUnit alone does not tell: Unity puts a test in an Editor folder in one assembly with the game's tools.
            var tests = new HashSet<string>(referrers[NUnit].Where(name => TestName.IsMatch(name)));
            var users = new HashSet<string>();
            var waiting = new Stack<string>(new[] { typeof(GameTypes).Assembly.GetName().Name });
            while (waiting.TryPop(out string? used))
            {
                foreach (string user in referrers[used].Where(user => !tests.Contains(user) && users.Add(user)))
                {
                    waiting.Push(user);
                }
            }
            return users;
        }

        private static IEnumerable<Assembly> LoadedUsers()
        {
            Assembly[] loaded = Loaded().ToArray();
            HashSet<string> users = Users(loaded
                .SelectMany(user => user.GetReferencedAssemblies(), (user, used) => (User: user.GetName(), Used: used))
                .ToLookup(reference => reference.Used.Name, reference => reference.User.Name));
            return loaded.Where(assembly => users.Contains(assembly.GetName().Name));
        }

        private static IEnumerable<Type> TypesButTests(Assembly assembly) =>
            assembly.GetReferencedAssemblies().Any(used => used.Name == NUnit)
                ? TypesOf(assembly).Where(type => !TestName.IsMatch(type.Namespace ?? "") && !IsInFixture(type))
                : TypesOf(assembly);

        private static bool IsInFixture(Type? type) => type is not null
            && (IsInFixture(type.DeclaringType) || type.GetMethods(Declared).Append<MemberInfo>(type)
                .SelectMany(member => member.CustomAttributes).Any(mark => IsFromNUnit(mark.AttributeType)));

        // Unity's own [UnityTest] derives from one of NUnit's attributes.
        private static bool IsFromNUnit(Type? type) =>
            type is not null && (type.Assembly.GetName().Name == NUnit || IsFromNUnit(type.BaseType));

        private static IEnumerable<Type> TypesOf(Assembly assembly)
        {
            try
            {
                return assembly.GetTypes();
            }
            catch (ReflectionTypeLoadException partly)
            {
                return partly.Types.OfType<Type>();
            }
        }
    }
}
