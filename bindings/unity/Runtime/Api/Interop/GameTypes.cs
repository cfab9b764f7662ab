#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Keel
{
    /// <summary>Finds the game's own types.</summary>
    internal static class GameTypes
    {
        /// <summary>The concrete types of some assemblies, or of every loaded one that uses Keel, by name.</summary>
        public static IEnumerable<Type> All(params Assembly[] assemblies) =>
            (assemblies.Length > 0 ? assemblies : AppDomain.CurrentDomain.GetAssemblies().Where(UsesKeel))
            .SelectMany(TypesOf)
            .Where(type => !type.IsAbstract && !type.ContainsGenericParameters)
            .OrderBy(type => type.FullName, StringComparer.Ordinal);

        // Tests are passed over: the Unity editor loads them beside the game, whose schema and subsystems they must not
        // join.
        private static bool UsesKeel(Assembly assembly)
        {
            string own = typeof(GameTypes).Assembly.GetName().Name;
            string[] used = assembly.IsDynamic
                ? Array.Empty<string>()
                : assembly.GetReferencedAssemblies().Select(name => name.Name).ToArray();
            return used.Contains(own) && !used.Contains("nunit.framework");
        }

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
