#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Security;
using System.Text;
using UnityEditor.Build;
using UnityEditor.Build.Reporting;
using UnityEditor.UnityLinker;

namespace Keel.Unity.Editor
{
    /// <summary>
    /// Keeps the linker from stripping the game's subsystems, aspects, concepts and settings, which Keel reaches by
    /// reflection.
    /// </summary>
    internal sealed class KeelLinker : IUnityLinkerProcessor
    {
        public int callbackOrder => 0;

        public string GenerateAdditionalLinkXmlFile(BuildReport report, UnityLinkerBuildPipelineData data)
        {
            string path = Path.GetFullPath("Temp/KeelLink.xml");
            Directory.CreateDirectory(Path.GetDirectoryName(path));
            File.WriteAllText(path, Describe(GameTypes.All()));
            return path;
        }

        internal static string Describe(IEnumerable<Type> gameTypes)
        {
            var kept = new HashSet<Type>();
            foreach (Type type in gameTypes.Where(IsReflected))
            {
                Keep(type, kept);
            }
            kept.UnionWith(StoredTypes.OfDeliveredSettings(gameTypes));
            // Keel's own attributes and readers are reached by reflection too.
            var xml = new StringBuilder("<linker>\n  <assembly fullname=\"Keel.Api\" preserve=\"all\"/>\n");
            foreach (IGrouping<string, Type> assembly in kept.GroupBy(type => type.Assembly.GetName().Name)
                .Where(group => group.Key != "Keel.Api"))
            {
                // An assembly of the editor's is not in the build.
                xml.Append("  <assembly fullname=\"").Append(SecurityElement.Escape(assembly.Key))
                    .Append("\" ignoreIfMissing=\"1\">\n");
                foreach (Type type in assembly)
                {
                    xml.Append("    <type fullname=\"").Append(SecurityElement.Escape(type.FullName.Replace('+', '/')))
                        .Append("\" preserve=\"all\"/>\n");
                }
                xml.Append("  </assembly>\n");
            }
            return xml.Append("</linker>\n").ToString();
        }

        private static bool IsReflected(Type type) =>
            typeof(GameSubsystem).IsAssignableFrom(type) || typeof(IConcept).IsAssignableFrom(type)
                || typeof(IValueReader).IsAssignableFrom(type) || type.IsDefined(typeof(GameAspectAttribute), false)
            || (type.IsValueType
                && type.GetProperties().Any(property => property.IsDefined(typeof(DataNameAttribute), false)));

        // With an aspect go the structs, enums and collections of its fields.
        private static void Keep(Type type, HashSet<Type> kept)
        {
            foreach (Type inner in type.IsArray ? new[] { type.GetElementType() } : type.GetGenericArguments())
            {
                Keep(inner, kept);
            }
            if (type.IsArray || type.IsPrimitive || type == typeof(string)
                || !kept.Add(type.IsGenericType ? type.GetGenericTypeDefinition() : type))
            {
                return;
            }
            if (type.IsValueType && !type.IsGenericType && type.Assembly != typeof(Being).Assembly)
            {
                foreach (FieldInfo field in type.GetFields(
                    BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic))
                {
                    Keep(field.FieldType, kept);
                }
            }
        }
    }
}
