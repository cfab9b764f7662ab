#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Keel
{
    /// <summary>
    /// The structs that stand for a game's aspects and concepts. A pipeline holds the data to them, and materializers
    /// apply them.
    /// </summary>
    public sealed class Schema
    {
        private static readonly Lazy<Schema> Found = new(
            () => new Schema(GameTypes.All().Where(type =>
                type.IsValueType && (type.IsDefined(typeof(GameAspectAttribute), false)
                    || type.IsDefined(typeof(GameConceptAttribute), false)))),
            System.Threading.LazyThreadSafetyMode.PublicationOnly);

        /// <summary>
        /// Makes a schema of concepts, which implement <see cref="IConcept"/>, and aspects, which are the other
        /// structs.
        /// </summary>
        public Schema(params Type[] types)
            : this(Calls.NotNull(types, nameof(types)).AsEnumerable())
        {
        }

        private Schema(IEnumerable<Type> given)
        {
            Type[] types = given.ToArray();
            Concepts = types.Where(typeof(IConcept).IsAssignableFrom).Distinct().ToArray();
            Aspects = types.Except(Concepts).Concat(Concepts.SelectMany(AspectsOf)).Distinct().ToArray();
            var root = new JsonObject();
            var owners = new Dictionary<string, Type>(StringComparer.OrdinalIgnoreCase);
            foreach (Type aspect in Aspects.Where(aspect => !ReadsItself(aspect)))
            {
                string name = DataNames.Of(aspect);
                if (!aspect.IsValueType || !owners.TryAdd(name, aspect))
                {
                    throw new ArgumentException(!aspect.IsValueType
                        ? $"{aspect.FullName} is not a struct, so it cannot be an aspect."
                        : $"{owners[name].FullName} and {aspect.FullName} both declare the aspect `{name}`. " +
                            "Rename one, or give the pipeline a Schema that lists only one.");
                }
                root.Child("$aspects")[name] = Shape.Of(aspect).Declare();
            }
            foreach (IGrouping<string, Type> concept in Concepts.GroupBy(
                DataNames.Of, StringComparer.OrdinalIgnoreCase))
            {
                root.Child("$concepts").Child(concept.Key)["aspects"] = concept.SelectMany(AspectsOf)
                    .Select(DataNames.Of).Distinct();
            }
            Json = root.Entries.Count == 0 ? "" : Keel.Json.Write(root);
        }

        /// <summary>No types.</summary>
        public static Schema Empty { get; } = new Schema();

        /// <summary>
        /// Every struct with <see cref="GameAspectAttribute"/> or <see cref="GameConceptAttribute"/> in the loaded
        /// assemblies, found once.
        /// </summary>
        public static Schema Discovered => Found.Value;

        /// <summary>The aspects, in the order that materializers apply them.</summary>
        public IReadOnlyList<Type> Aspects { get; }

        /// <summary>The concepts.</summary>
        public IReadOnlyList<Type> Concepts { get; }

        /// <summary>
        /// What it declares, as a data file that the <c>keel</c> command can check data against; empty if nothing.
        /// </summary>
        public string Json { get; }

        private static bool ReadsItself(Type type) => typeof(IValueReader).IsAssignableFrom(type);

        private static IEnumerable<Type> AspectsOf(Type concept) =>
            concept.GetCustomAttribute<GameConceptAttribute>()?.Aspects ?? Array.Empty<Type>();
    }
}
