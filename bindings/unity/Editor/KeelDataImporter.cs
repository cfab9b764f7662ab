#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using UnityEditor.AssetImporters;
using UnityEngine;

namespace Keel.Unity.Editor
{
    /// <summary>
    /// Bakes a <c>.keeldata</c> file into a <see cref="KeelData"/> asset, and shows the data's faults in the console.
    /// </summary>
    [ScriptedImporter(2, DataRecipe.Extension)]
    internal sealed class KeelDataImporter : ScriptedImporter
    {
        public override void OnImportAsset(AssetImportContext ctx)
        {
            ctx.DependsOnCustomDependency(BakeDependency.Name);
            var errors = new List<string>();
            (byte[] baked, DataFile[] map) = (Array.Empty<byte>(), Array.Empty<DataFile>());
            string mapEncoding = "";
            void Show(IEnumerable<Diagnostic> diagnostics)
            {
                foreach (Diagnostic diagnostic in diagnostics)
                {
                    if (diagnostic.Severity == Severity.Error)
                    {
                        errors.Add(diagnostic.ToString());
                    }
                    else
                    {
                        ctx.LogImportWarning(diagnostic.ToString());
                    }
                }
            }

            try
            {
                var recipe = DataRecipe.Read(ctx.assetPath);
                foreach (string asset in recipe.Assets().Where(asset => asset != ctx.assetPath))
                {
                    ctx.DependsOnSourceAsset(asset);
                }
                using Knowledge knowledge = recipe.CreatePipeline().Build(out IReadOnlyList<Diagnostic> warnings);
                Show(warnings.Concat(StateMachine.CheckAll(knowledge)));
                (baked, map) = (knowledge.Bake(), recipe.ReadMap());
                if (recipe.Map.Length > 0)
                {
                    mapEncoding = recipe.MapEncoding;
                    var options =
                        new MapOptions { Knowledge = knowledge, IsStrict = recipe.IsStrict, Encoding = mapEncoding };
                    using var trial = ProvinceMap.Load(map, options, out warnings);
                    Show(warnings);
                }
            }
            catch (BadDataException refusal) when (refusal.Diagnostics.Any(one => one.Severity == Severity.Error))
            {
                Show(refusal.Diagnostics);
            }
            catch (Exception exception)
            {
                errors.Add($"{ctx.assetPath}: {exception.Message}");
            }
            errors.ForEach(error => ctx.LogImportError(error));

            // An asset with errors is still made, so that references to it hold while the data is mended.
            KeelData data = ScriptableObject.CreateInstance<KeelData>();
            data.Fill(baked, map, string.Join("\n", errors));
            data.MapEncoding = mapEncoding;
            ctx.AddObjectToAsset("data", data);
            ctx.SetMainObject(data);
        }
    }
}
