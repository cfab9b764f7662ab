#nullable enable
using System;
using System.Linq;
using UnityEditor;
using UnityEngine;

namespace Keel.Unity.Editor
{
    /// <summary>
    /// What a baked asset depends on besides its files: Keel's version, the schema and the loaders. Unity bakes again
    /// when it changes, and takes no result from a cache that was made with another.
    /// </summary>
    internal static class BakeDependency
    {
        public const string Name = "Keel/Bake";

        /// <summary>A text that changes whenever one of them does.</summary>
        public static string Describe() => string.Join("\n", DataRecipe.Loaders()
            .Select(loader => $"{loader.FullName} {loader.Module.ModuleVersionId}")
            .Concat(new[] { KeelLibrary.Version.ToString(), Schema.Discovered.Json }));

        [InitializeOnLoadMethod]
        internal static void Register()
        {
            // Only the main editor may register one. Its workers get the value from it.
            if (AssetDatabase.IsAssetImportWorkerProcess())
            {
                return;
            }
            string description;
            try
            {
                description = Describe();
            }
            catch (Exception fault)
            {
                // The importer reports a bad schema or a missing library, once this change has made it run.
                description = fault.Message;
            }
            AssetDatabase.RegisterCustomDependency(Name, Hash128.Compute(description));
        }
    }
}
