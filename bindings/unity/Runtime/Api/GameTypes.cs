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
            (assemblies.Length > 0 ? assemblies : LoadedUsers())
            .SelectMany(TypesOf)
            .Where(type => !type.IsAbstract && !type.ContainsGenericParameters)
            .OrderBy(type => type.FullName, StringComparer.Ordinal);

        /// <summary>
        /// The assemblies that refer to Keel, or to one that does: a class that only derives from another assembly's
        /// subsystem leaves no reference to Keel in its own.
        /// </summary>
        public static HashSet<string> Users(ILookup<string, string> referrers)
        {
            // The Unity editor loads tests beside the game, whose schema and subsystems they must not join.
            var tests = new HashSet<string>(referrers["nunit.framework"]);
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
            Assembly[] loaded = Array.FindAll(AppDomain.CurrentDomain.GetAssemblies(), assembly => !assembly.IsDynamic);
            HashSet<string> users = Users(loaded
                .SelectMany(user => user.GetReferencedAssemblies(), (user, used) => (User: user.GetName(), Used: used))
                .ToLookup(reference => reference.Used.Name, reference => reference.User.Name));
            return loaded.Where(assembly => users.Contains(assembly.GetName().Name));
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
